// Keeps one whole build for use offline. Pages name their assets by hash, so old and new files never mix.

declare const BUILD: { id: string; files: string[] };

interface ExtendableEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
  request: Request;
}
declare const self: {
  addEventListener(type: string, listener: (event: ExtendableEvent) => void): void;
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
  registration: { scope: string };
};

const PREFIX = `mcp-workbook ${self.registration.scope} `;
const NETWORK_PATIENCE_MS = 3000;
/** The type checker and Python are each larger than all the rest, so they are kept only once they have been used. */
const isKeptOnUse = (file: string) => /\/(types|python)[^/]*$/.test(file) && file.includes('/assets/');

async function store(): Promise<void> {
  const isPage = (file: string) => file.endsWith('/');
  const responses = await Promise.all(
    BUILD.files
      .filter((file) => !isKeptOnUse(file))
      .map(async (file) => {
        const response = await fetch(file, { cache: isPage(file) ? 'no-cache' : 'default' });
        const body = await response.blob();
        const isOfThisBuild = response.ok && (!isPage(file) || (await body.text()).includes(BUILD.id));
        if (!isOfThisBuild) throw new Error(`${file} is missing, or of another build`);
        return [file, new Response(body, { headers: { 'Content-Type': body.type } })] as const;
      }),
  );
  const cache = await caches.open(PREFIX + BUILD.id);
  await Promise.all(responses.map(([file, response]) => cache.put(file, response)));
  await self.skipWaiting();
}

/** The build before this one stays, for tabs that are still running it. */
async function prune(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== PREFIX + BUILD.id);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function fetchAsset(request: Request): Promise<Response> {
  const response = await fetch(request);
  if (response.ok && isKeptOnUse(request.url)) {
    const copy = response.clone();
    // With no room for it, it is downloaded again next time.
    caches
      .open(PREFIX + BUILD.id)
      .then((cache) => cache.put(request.url, copy))
      .catch(() => {});
  }
  return response;
}

async function respond(request: Request): Promise<Response> {
  const address = request.url.replace(/[?#].*/, '').replace(/index\.html$/, '');
  const storedPage = (page: string) => caches.match(page, { cacheName: PREFIX + BUILD.id });
  if (!address.endsWith('/')) {
    // A static host would add the missing slash.
    if (await storedPage(`${address}/`)) return Response.redirect(request.url.replace(address, `${address}/`));
    return (await caches.match(address)) ?? fetchAsset(request);
  }
  const stored = await storedPage(address);
  if (!stored) return fetch(request);
  const slow = new Promise<Response>((resolve) => setTimeout(resolve, NETWORK_PATIENCE_MS, stored));
  const fresh = fetch(request, { cache: 'no-cache' }).then((response) => (response.status < 500 ? response : stored));
  return Promise.race([fresh.catch(() => stored), slow]);
}

self.addEventListener('install', (event) => event.waitUntil(store()));
self.addEventListener('activate', (event) => event.waitUntil(prune()));
self.addEventListener('fetch', (event) => {
  const { method, url } = event.request;
  if (method === 'GET' && url.startsWith(self.registration.scope)) event.respondWith(respond(event.request));
});

export {};
