// The one line to Rust. Every message is a JSON string, addressed by a handle that Rust chose.

export interface Port {
  postMessage(text: string): void;
  onmessage: ((event: { data: string }) => void) | null;
}

export interface Failure {
  message: string;
  name?: string;
  code?: unknown;
  data?: unknown;
  line?: number;
  kind?: 'bad-start';
}

const MAX_MESSAGE_CHARACTERS = 16 * 1024 * 1024;
// Captured early: learner code shares this realm and may replace the global.
const { stringify } = JSON;
const LONE_SURROGATE = /(?<!\\)((?:\\\\)*)\\ud[89a-f][0-9a-f]{2}/g;

let port: Port;
let lastQuestion = 0;
const unanswered = new Map<number, (answer: { ok?: unknown; error?: Failure }) => void>();

/** What to undo when Rust drops a handle. */
export const disposers = new Map<number, () => void>();

export function attach(attached: Port): void {
  port = attached;
}

export const hasLoneSurrogate = (json: string) => json.includes('\\ud') && json.search(LONE_SURROGATE) >= 0;

export function post(to: number, message: object): void {
  const text = stringify({ to, ...message });
  if (text.length > MAX_MESSAGE_CHARACTERS) {
    throw new RangeError(`Stopped a message of ${text.length} characters: the sandbox carries at most 16 MiB at once.`);
  }
  // Rust strings cannot hold half of a surrogate pair.
  port.postMessage(hasLoneSurrogate(text) ? text.replace(LONE_SURROGATE, '$1\\ufffd') : text);
}

/** The address of Rust's watchdog, which stops code that never pauses. */
const WATCHDOG = 1;
let unwatchedDepth = 0;

/** Does work of the workbook's own, which may be slow on a busy machine and is no endless loop of the learner's. */
export function unwatched(work: () => void): void {
  if (unwatchedDepth++ === 0) post(WATCHDOG, { isLoading: true });
  try {
    work();
  } finally {
    if (--unwatchedDepth === 0) post(WATCHDOG, { isLoading: false });
  }
}

/** Puts a question to Rust. A refusal rejects with an error that keeps its code and data. */
export function ask(to: number, message: object): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const question = ++lastQuestion;
    post(to, { ...message, question });
    unanswered.set(question, ({ ok, error }) => (error ? reject(Object.assign(new Error(), error)) : resolve(ok)));
  });
}

export function answer(message: { question: number; ok?: unknown; error?: Failure }): void {
  unanswered.get(message.question)?.(message);
  unanswered.delete(message.question);
}
