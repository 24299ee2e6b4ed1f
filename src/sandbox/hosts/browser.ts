// The page's sandbox: a Worker inside a frame that has no origin, no network and no storage.

const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src data:";

// The runtime arrives as text, so that it works offline.
const WORKER = `onmessage = ({ data, ports }) => {
  onmessage = null;
  const module = {};
  new Function('module', data)(module);
  const uncaught = module.exports.start(ports[0]);
  addEventListener('error', (event) => (event.preventDefault(), uncaught(event.error, 'uncaughtException')));
  addEventListener('unhandledrejection', (event) => (event.preventDefault(), uncaught(event.reason, 'unhandledRejection')));
};`;

// A data: URL, because in Chromium a blob Worker has no crypto.subtle.
const FRAME = `<meta http-equiv="Content-Security-Policy" content="${POLICY}"><script>
const worker = new Worker(${JSON.stringify(`data:text/javascript,${encodeURIComponent(WORKER)}`)});
onmessage = ({ source, data, ports }) => source === parent && worker.postMessage(data, ports);
</script>`;

function createFrame() {
  const frame = Object.assign(document.createElement('iframe'), { hidden: true, title: 'Sandbox', srcdoc: FRAME });
  frame.setAttribute('sandbox', 'allow-scripts');
  const loaded = new Promise((resolve) => frame.addEventListener('load', resolve, { once: true }));
  document.body.append(frame);
  return { frame, loaded };
}

let spare: ReturnType<typeof createFrame> | undefined;

/** Lets a frame start while the Wasm is still on its way. */
export function warmUp(): void {
  spare ??= createFrame();
}

/** Any message that is not text asks for the Python pack. */
export function startSandbox(runtime: string, hear: (text: string) => void, getPythonPack: () => Promise<unknown>) {
  const { frame, loaded } = spare ?? createFrame();
  const { port1, port2 } = new MessageChannel();
  spare = undefined;
  port1.onmessage = async ({ data }) =>
    typeof data === 'string' ? hear(data) : port1.postMessage(await getPythonPack().catch(() => null));
  void loaded.then(() => frame.contentWindow?.postMessage(runtime, '*', [port2]));
  return {
    post: (text: string) => port1.postMessage(text),
    remove() {
      port1.onmessage = null;
      port1.close();
      frame.remove();
    },
  };
}
