// Bytes, after brotli.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bytesOf, filesUntilFirstReply } from '../browser/download.mjs';
import { SLUGS } from '../browser/support.mjs';
import { installInspector, ms } from './support.mjs';

const kb = (bytes) => `${(bytes / 1000).toFixed(1)} KB`;

/** The Inspector's page, what that names, and the two fonts that its first screen uses. */
async function inspectorFiles() {
  const folder = await installInspector();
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

/** The files that a lesson needs for a reply on its wire, and when that comes. */
async function untilFirstReply(page, slug) {
  const files = await filesUntilFirstReply(page, `/lessons/${slug}/`);
  return { slug, files, time: await page.evaluate(() => window.firstReply), bytes: bytesOf(files) };
}

export async function download(page) {
  await page.addInitScript(() => {
    new MutationObserver(() => {
      if (document.querySelector('[role=log] .row .verdict.success')) window.firstReply ??= performance.now();
    }).observe(document, { subtree: true, childList: true });
  });
  const lessons = [];
  for (const slug of SLUGS) lessons.push(await untilFirstReply(page, slug));
  const [heaviest, ...others] = lessons.toSorted((a, b) => b.bytes - a.bytes);
  const textOf = ({ files }) => bytesOf(files.filter((file) => /\.(html|css)$/.test(file)));
  const peer = `${kb(bytesOf(await inspectorFiles()))} (MCP Inspector)`;
  return [
    [`Downloaded before the first live reply, in the heaviest lesson (${heaviest.slug})`, kb(heaviest.bytes), peer],
    ...others.map(({ slug, bytes }) => [`The same, in ${slug}`, kb(bytes)]),
    ['Of each, the Wasm', kb(bytesOf(heaviest.files.filter((file) => file.endsWith('.wasm'))))],
    ['Needed to read the longest text', kb(Math.max(...lessons.map(textOf)))],
    ['First navigation to first live reply, on loopback', ms(lessons[0].time)],
  ];
}
