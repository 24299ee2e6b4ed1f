// The socket to `mcp-workbook inspect`. The address that it prints holds the secret of that run.

/** Stored, so that a reload or a new tab keeps it. It is worth nothing once the run has ended. */
const KEY = 'mcp-workbook-relay';

let socket: WebSocket | undefined;
let secret: string | null = null;

const secretInAddress = () => /^#secret=([\w-]+)$/.exec(location.hash)?.[1];

/** Takes the secret out of the address, so that it is in no link that is copied. */
export function takeSecret(): void {
  secret = secretInAddress() ?? null;
  if (secret) history.replaceState(null, '', location.pathname);
  try {
    if (secret) localStorage.setItem(KEY, secret);
    secret = localStorage.getItem(KEY);
  } catch {
    // With no storage it lasts until the page is reloaded.
  }
  addEventListener('hashchange', () => secretInAddress() && location.reload());
}

export function connectRelay(hear: (text?: string) => void): boolean {
  if (!secret || !['127.0.0.1', 'localhost'].includes(location.hostname)) return false;
  socket = new WebSocket(`ws://${location.host}/relay?secret=${secret}`);
  socket.addEventListener('message', ({ data }) => hear(String(data)));
  socket.addEventListener('close', () => hear());
  return true;
}

export function tellRelay(text: string): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(text);
}
