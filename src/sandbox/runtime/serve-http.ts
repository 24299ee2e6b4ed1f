// Gives a request to the program's own HTTP entry, and streams its response back to Rust.
import { markExchange } from './exchanges';
import { explain } from './failure';
import { disposers, sendEvent } from './port';
import { noAnswer, type Program, programOf } from './program';
import type { ServeHttp } from './protocol';
import { toRequest } from './requests';
import { toSdkAuthInfo } from './sdk/context';

export async function serveHttp(args: ServeHttp, handle: number): Promise<void> {
  const program = programOf(args.program);
  if (program.mounts.isClosed) return;
  const responding = respond(program, args, handle).finally(() => program.responses.delete(responding));
  program.responses.add(responding);
  return responding;
}

async function respond(program: Program, { request, authInfo }: ServeHttp, handle: number): Promise<void> {
  const abort = new AbortController();
  disposers.set(handle, () => abort.abort());
  const webRequest = toRequest(request, abort.signal);
  markExchange(webRequest.headers, handle);

  let response: Response | undefined;
  program.unansweredExchanges.add(handle);
  try {
    response = await program.mounts.http?.(webRequest, toSdkAuthInfo(authInfo));
  } catch (thrown) {
    if (!abort.signal.aborted) program.notify({ threw: explain(thrown) });
  } finally {
    program.unansweredExchanges.delete(handle);
  }
  if (program.hasGivenWay) return noAnswer();
  if (!(response instanceof Response)) response = new Response(null, { status: 500 });
  sendEvent(handle, { head: { status: response.status, headers: [...response.headers] } });

  const reader = response.body?.getReader();
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  abort.signal.addEventListener('abort', () => void reader?.cancel().catch(() => {}));
  for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
    program.countOutput();
    try {
      const chunk = decoder.decode(next.value, { stream: true });
      if (chunk) sendEvent(handle, { chunk });
    } catch {
      program.warn('a response must be UTF-8 text, so one that is binary or compressed is cut off');
      return abort.abort();
    }
  }
}
