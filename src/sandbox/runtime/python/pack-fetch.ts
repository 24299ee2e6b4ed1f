// The bundler makes these Pyodide's `fetch` and `location`. It then finds its files here, wherever it runs.

export const packFiles = new Map<string, ArrayBuffer | undefined>();

export const location = 'pack:/';

export async function fetch(url: URL | string): Promise<Response> {
  const bytes = packFiles.get(String(url).replace(location, ''));
  if (!bytes) throw new TypeError('fetch failed');
  return new Response(bytes, { headers: { 'Content-Type': 'application/wasm' } });
}
