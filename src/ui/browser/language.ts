// Remembers the learner's language, and leads each link to a lesson to that version of it.

/** A preference among the learner's records. */
const KEY = 'mcp-workbook/open/language';

function choose(language: string): void {
  document.documentElement.dataset.language = language;
  try {
    localStorage[KEY] = JSON.stringify({ v: 1, value: language });
  } catch {
    // It then lasts as long as the page.
  }
}

function inPython(address: string): string {
  const url = new URL(address);
  const slug = /\/lessons\/([^/]+)\/$/.exec(url.pathname)?.[1] ?? ' ';
  const hasPython = document.getElementById('page')?.dataset.inPython?.split(' ').includes(slug);
  if (hasPython && url.origin === location.origin && document.documentElement.dataset.language === 'python')
    url.pathname = url.pathname.replace(/\/$/, '-python/');
  return url.href;
}

export const isLessonInPython = () => location.pathname.endsWith('-python/');

export function followLanguage(): void {
  // Whoever is given a link to a Python lesson goes on in Python.
  if (isLessonInPython()) choose('python');
  if (inPython(location.href) !== location.href) location.replace(inPython(location.href));
  const onClick = ({ target }: Event) => {
    const link = (target as Element).closest?.<HTMLAnchorElement>('a[href]');
    if (link?.dataset.language) choose(link.dataset.language);
    else if (link && inPython(link.href) !== link.href) link.href = inPython(link.href);
  };
  // The last two come before a link is opened in another tab.
  for (const type of ['click', 'auxclick', 'contextmenu']) addEventListener(type, onClick, { capture: true });
}
