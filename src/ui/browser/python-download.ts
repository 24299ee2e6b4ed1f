// Downloads the Python pack for the sandbox, and shows how far that has got.

/** Each file's name and size. The bundler reads them from the pack. */
declare const PYTHON_PACK: Record<string, number>;

let downloading: Promise<Map<string, ArrayBuffer>> | undefined;

function showProgress() {
  const max = Object.values(PYTHON_PACK).reduce((sum, bytes) => sum + bytes);
  const bar = Object.assign(document.createElement('progress'), { max, value: 0 });
  const label = Object.assign(document.createElement('label'), { className: 'download' });
  label.append('Downloading Python', bar);
  document.body.append(label);
  return { bar, label };
}

async function download(): Promise<Map<string, ArrayBuffer>> {
  const { bar, label } = showProgress();
  const fetchFile = async (name: string) => {
    const response = await fetch(new URL(name, import.meta.url));
    if (!response.ok || !response.body) throw new Error(response.statusText);
    const counting = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        bar.value += chunk.length;
        controller.enqueue(chunk);
      },
    });
    const bytes = await new Response(response.body.pipeThrough(counting)).arrayBuffer();
    // Some hosts answer any address with a page of their own.
    if (bytes.byteLength !== PYTHON_PACK[name]) throw new Error(`${name} is not the file that was built.`);
    return [name, bytes] as const;
  };
  try {
    return new Map(await Promise.all(Object.keys(PYTHON_PACK).map(fetchFile)));
  } finally {
    label.remove();
  }
}

/** On a first visit Python comes before the service worker does, so its files pass through that again to be kept. */
function keepForOffline(): void {
  const again = new Set<string>();
  const observer = new PerformanceObserver((entries) => {
    for (const { name } of entries.getEntries())
      if (/\/python[^/]*$/.test(name) && !again.has(name) && again.add(name))
        void fetch(name).then(
          (response) => response.blob(),
          () => {},
        );
  });
  const observe = () => observer.observe({ type: 'resource', buffered: true });
  if (!navigator.serviceWorker?.controller)
    navigator.serviceWorker?.addEventListener('controllerchange', observe, { once: true });
}

keepForOffline();

/** The bench, the grader and the demonstrations share one download. One that failed is tried again. */
export function downloadPack(): Promise<Map<string, ArrayBuffer>> {
  downloading ??= download();
  downloading.catch(() => (downloading = undefined));
  return downloading;
}
