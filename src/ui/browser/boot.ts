// Starts the Wasm, and lends it the few things that only JavaScript can do.
import { startSandbox, warmUp } from '../../sandbox/hosts/browser';
import { followLanguage, isLessonInPython } from './language';
import { connectRelay, takeSecret, tellRelay } from './relay';

const assetUrl = (name: string) => new URL(name, import.meta.url).href;
const siteUrl = (path: string) => new URL(`../../${path}`, import.meta.url).href;
const failures = new Map<string, number>();

/** A browser remembers an import that failed, so each retry asks for a new address. */
async function importAsset(name: string) {
  const failed = failures.get(name) ?? 0;
  try {
    return await import(assetUrl(failed ? `${name}?retry=${failed}` : name));
  } catch (thrown) {
    failures.set(name, failed + 1);
    throw thrown;
  }
}

const downloadPython = async () => (await importAsset('python-download.js')).downloadPack();

function showFatal(message: string): void {
  const banner = document.querySelector<HTMLElement>('#fatal');
  banner?.querySelector('span')?.replaceChildren(message);
  banner?.removeAttribute('hidden');
}

const workbookHost = {
  assetUrl,
  siteUrl,
  showFatal,
  startSandbox: (runtime: string, hear: (text: string) => void) => startSandbox(runtime, hear, downloadPython),
  connectRelay,
  tellRelay,
  observeSize: (element: Element, onResize: () => void) => new ResizeObserver(onResize).observe(element),
  random: () => crypto.getRandomValues(new Uint32Array(1))[0],
  async fetchText(url: string) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(response.statusText);
    return response.text();
  },
  createEditor: async (...args: unknown[]) => (await importAsset('editor.js')).createEditor(...args),
  persistStorage: async () => (await navigator.storage.persisted?.()) || navigator.storage.persist(),
  // Without it the course still works, only not offline.
  cacheCourse: () => void navigator.serviceWorker?.register(siteUrl('service-worker.js')).catch(() => {}),
};

// Its address is relative, and the page's own will change.
document.querySelector('link[rel=icon]')?.setAttribute('href', assetUrl('icon.svg'));
Object.assign(globalThis, { workbookHost });
takeSecret();
followLanguage();
if (document.querySelector('main:not(.inspect) [data-bench]')) warmUp();
// Its first reply waits for this. After a failure the sandbox asks again, and says what is wrong.
if (isLessonInPython()) downloadPython().catch(() => {});
importAsset('page.js')
  .then((glue: { default(): Promise<unknown> }) => glue.default())
  .catch(() => showFatal('The live parts of this page could not be downloaded.'));
