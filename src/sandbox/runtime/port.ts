// The one line to Rust. Every message is a JSON string, addressed to a handle that Rust chose.
import type { HandlerEvent, InstanceEvent, Part, ProgramEvent, Signal } from './protocol';

export interface Port {
  postMessage(text: string): void;
  onmessage: ((event: { data: string }) => void) | null;
}

const MAX_MESSAGE_CHARACTERS = 16 * 1024 * 1024;
/** The handle of Rust's watchdog, which stops code that never pauses. */
const WATCHDOG = 1;
const LONE_SURROGATE = /(?<!\\)((?:\\\\)*)\\ud[89a-f][0-9a-f]{2}/g;
// Captured early: learner code shares this realm and may replace the global.
const { stringify } = JSON;

let port: Port;
let unwatchedDepth = 0;
let patientWork: Promise<unknown> | undefined;
let onPack: ((pack: unknown) => void) | undefined;

/** What to undo when Rust releases a handle. */
export const disposers = new Map<number, () => void>();

export function attach(attached: Port, onCommand: (text: string) => void): void {
  port = attached;
  port.onmessage = ({ data }) => (typeof data === 'string' ? onCommand(data) : onPack?.(data));
}

/** The one thing that does not go through Rust. */
export function askPageForPack(): Promise<unknown> {
  port.postMessage(null as never);
  return new Promise((resolve) => (onPack = resolve));
}

export const hasLoneSurrogate = (json: string) => json.includes('\\ud') && json.search(LONE_SURROGATE) >= 0;

export function signal(to: number, what: Signal): void {
  const text = stringify({ to, signal: what });
  if (text.length > MAX_MESSAGE_CHARACTERS) {
    throw new RangeError(`Stopped a message of ${text.length} characters: the sandbox carries at most 16 MiB at once.`);
  }
  // Rust strings cannot hold half of a surrogate pair.
  port.postMessage(hasLoneSurrogate(text) ? text.replace(LONE_SURROGATE, '$1\\ufffd') : text);
}

export function sendEvent(to: number, event: ProgramEvent | InstanceEvent | HandlerEvent | Part): void {
  signal(to, { event });
}

/** Does work of the workbook's own, which may be slow on a busy machine and is no endless loop of the learner's. */
export function unwatched(work: () => void): void {
  if (unwatchedDepth++ === 0) signal(WATCHDOG, { loading: true });
  try {
    work();
  } finally {
    if (--unwatchedDepth === 0) signal(WATCHDOG, { loading: false });
  }
}

/** The same, for work that pauses. */
export function patiently<Result>(work: () => Promise<Result>): Promise<Result> {
  if (unwatchedDepth++ === 0) signal(WATCHDOG, { loading: true });
  const working = work().finally(() => {
    patientWork = undefined;
    if (--unwatchedDepth === 0) signal(WATCHDOG, { loading: false });
  });
  patientWork = working.catch(() => {});
  return working;
}

/** An answer in one of those pauses would end the watchdog's patience. */
export const ping = async () => void (await patientWork);
