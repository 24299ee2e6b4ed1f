// Bytes, after brotli.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { LESSON } from '../browser/support.mjs';
import { run } from '../node/support.mjs';

const INSPECTOR = '@modelcontextprotocol/inspector@2.19';
const kb = (files) =>
  `${(files.reduce((sum, file) => sum + brotliCompressSync(readFileSync(file)).length, 0) / 1000).toFixed(0)} KB`;

/** The Inspector's page, what that names, and the two fonts that its first screen uses. */
async function inspectorFiles() {
  const folder = 'target/inspector';
  if (!existsSync(folder))
    await run(['npm', 'install', '--ignore-scripts', '--no-audit', '--prefix', folder, INSPECTOR]);
  const root = join(folder, 'node_modules/@modelcontextprotocol');
  const page = join(
    root,
    readdirSync(root, { recursive: true }).find((path) => /^inspector.*dist\/index\.html$/.test(path)),
  );
  const named = [...readFileSync(page, 'utf8').matchAll(/(?:src|href)="\.?\/([^"]+\.(?:js|css))"/g)];
  const fonts = readdirSync(join(dirname(page), 'assets')).filter((name) => /normal-latin-(?!ext)/.test(name));
  return [
    page,
    ...[...named.map(([, path]) => path), ...fonts.map((name) => `assets/${name}`)].map((path) =>
      join(dirname(page), path),
    ),
  ];
}

export async function download(page) {
  await page.addInitScript(() => {
    new MutationObserver(() => {
      if (document.querySelector('[role=log]')?.textContent.includes('Hello, Ada!'))
        window.firstReply ??= performance.now();
    }).observe(document, { subtree: true, childList: true });
  });
  await page.goto(LESSON);
  await page.waitForFunction(() => window.firstReply);
  await page.locator('.cm-editor').waitFor();
  const paths = await page.evaluate(() =>
    performance
      .getEntriesByType('resource')
      .filter(({ startTime }) => startTime < window.firstReply - 5)
      .map(({ name }) => new URL(name).pathname),
  );
  const files = [`${LESSON}index.html`, ...new Set(paths)].map((path) => join('dist', path));
  return [
    ["Downloaded before a lesson's first live reply", kb(files), `${kb(await inspectorFiles())} (MCP Inspector)`],
    ['Of that, the Wasm', kb(files.filter((file) => file.endsWith('.wasm')))],
    ['Of that, needed to read the text', kb(files.filter((file) => /\.(html|css)$/.test(file)))],
    ['Navigation to first live reply, on loopback', `${(await page.evaluate(() => window.firstReply)).toFixed(0)} ms`],
  ];
}
