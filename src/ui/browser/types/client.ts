// Joins the editor to the type checker, which is downloaded when the learner first turns to the code.
import { javascriptLanguage, typescriptLanguage } from '@codemirror/lang-javascript';
import { diagnosticCount, setDiagnostics } from '@codemirror/lint';
import { hoverTooltips, LSPClient, serverCompletion, serverDiagnostics, signatureHelp } from '@codemirror/lsp-client';
import { Compartment } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import DOMPurify from 'dompurify';
import type { WorkerNews } from './worker';

/** Checking waits for a pause in typing, so that the wire has the processor first. */
const PAUSE_MS = 120;
const PATIENCE_MS = 60_000;
/** Documentation can come from a comment in shared code, so it may not load or link to anything. */
const PLAIN_MARKUP = {
  ALLOWED_TAGS: ['p', 'br', 'pre', 'code', 'span', 'em', 'strong', 'ul', 'ol', 'li'],
  ALLOWED_ATTR: ['class'],
  ALLOW_DATA_ATTR: false,
};

type OpenFile = { fileName: string; counterpart: string };

/** One worker serves every page. */
let starting: Promise<LSPClient> | undefined;
let onProgress = (_percent: number) => {};

function startClient(): Promise<LSPClient> {
  const worker = new Worker(new URL('types-worker.js', import.meta.url));
  const client = new LSPClient({
    timeout: PATIENCE_MS,
    sanitizeHTML: (html) => DOMPurify.sanitize(html, PLAIN_MARKUP),
    highlightLanguage: (name) => (/^(ts|typescript)$/.test(name) ? typescriptLanguage : javascriptLanguage),
    extensions: [serverCompletion(), hoverTooltips(), signatureHelp(), serverDiagnostics()],
  });
  const handlers = new Set<(message: string) => void>();
  const { promise, resolve, reject } = Promise.withResolvers<LSPClient>();
  const fail = () => {
    worker.terminate();
    reject(new Error('the type checker did not load'));
  };
  worker.addEventListener('error', fail);
  worker.addEventListener('message', ({ data }: MessageEvent<string | WorkerNews>) => {
    if (typeof data === 'string') handlers.forEach((handler) => handler(data));
    else if (data.kind === 'progress') onProgress(data.percent);
    else if (data.kind === 'failed') fail();
    else {
      client.connect({
        // oxlint-disable-next-line require-post-message-target-origin -- a worker has no origin to name
        send: (message) => worker.postMessage(message),
        subscribe: (handler) => handlers.add(handler),
        unsubscribe: (handler) => handlers.delete(handler),
      });
      resolve(client.initializing.then(() => client));
    }
  });
  return promise;
}

/** `report` gets a few words on how the checker stands, or none. */
export function createTypeChecker(report: (words: string) => void) {
  const connection = new Compartment();
  let file: OpenFile | undefined;
  let client: LSPClient | undefined;
  let isWanted = starting !== undefined;
  let hasFailed = false;
  let pause: ReturnType<typeof setTimeout>;

  async function connect(view: EditorView) {
    const wanted = file;
    if (!wanted) return;
    onProgress = (percent) => report(file ? `Loading types ${percent}%` : '');
    if (!starting) report('Loading types…');
    try {
      client = await (starting ??= startClient());
    } catch {
      starting = undefined;
      hasFailed = true;
      return report('Types did not load');
    }
    if (!file) report('');
    if (wanted !== file || !view.dom.isConnected) return;
    report('');
    const language = /\.[cm]?js\b/.test(wanted.fileName) ? 'javascript' : 'typescript';
    client.notification('workbook/counterpart', { text: wanted.counterpart });
    // The old connection must close before a new one opens the same address.
    view.dispatch({ ...setDiagnostics(view.state, []), effects: connection.reconfigure([]) });
    view.dispatch({ effects: connection.reconfigure(client.plugin('file:///draft', language)) });
  }

  /** After a failure, the next focus tries again. */
  function want(event: Event, view: EditorView) {
    if (isWanted && !(hasFailed && event.type === 'focus')) return;
    isWanted = true;
    hasFailed = false;
    void connect(view);
  }

  const follow = EditorView.updateListener.of(({ docChanged, startState, state }) => {
    if (docChanged) {
      clearTimeout(pause);
      pause = setTimeout(() => client?.sync(), PAUSE_MS);
    }
    const count = diagnosticCount(state);
    if (count !== diagnosticCount(startState)) report(countInWords(count));
  });

  return {
    extension: [connection.of([]), follow, EditorView.domEventObservers({ focus: want, pointermove: want })],
    /** `opened` is missing for a file that is not TypeScript or JavaScript. */
    open(view: EditorView, opened: OpenFile | undefined) {
      file = opened;
      if (!opened) view.dispatch(setDiagnostics(view.state, []));
      report(countInWords(diagnosticCount(view.state)));
      if (isWanted) void connect(view);
    },
  };
}

const countInWords = (count: number) => (count === 0 ? '' : `${count} type error${count === 1 ? '' : 's'}`);
