// The last argument of every handler, as each generation spells it.
import { origins } from '../fetches';
import type { AuthInfo, HttpContext, RunHandler } from '../protocol';
import { toRequest } from '../requests';
import type { Message, Server } from './server';

export function toSdkAuthInfo(auth: AuthInfo | null) {
  if (!auth) return undefined;
  const { clientId, resource, user, ...rest } = auth;
  const extra = user === null ? {} : { sub: user };
  return { ...rest, clientId: clientId ?? undefined, resource: URL.parse(resource ?? '') ?? undefined, extra };
}

export function httpOf(context: HttpContext | null): { request: () => Request; authInfo?: unknown } | undefined {
  if (!context) return undefined;
  if ('mounted' in context) {
    const origin = origins.get(context.mounted);
    return origin && { request: () => origin.request, authInfo: origin.authInfo };
  }
  let request: Request | undefined;
  return {
    // Built on demand: few handlers look, and a Request is slow to make.
    request: () => (request ??= toRequest(context.direct.request)),
    authInfo: toSdkAuthInfo(context.direct.auth),
  };
}

/** Runs the file's code for a request as if its own mounting had called it, where it has one. */
export function asFromMounting<Result>(context: HttpContext | null, run: () => Promise<Result>): Promise<Result> {
  const origin = context && 'mounted' in context ? origins.get(context.mounted) : undefined;
  return origin?.inContext?.(run) ?? run();
}

/** `call` is the handle of the `RunHandler`. */
export function createContext(
  server: Server,
  call: number,
  request: RunHandler,
  signal: AbortSignal,
  state: { value: unknown },
) {
  const { requestId, method, params } = request;
  const sessionId = request.sessionId ?? undefined;
  const http = httpOf(request.http);
  const notify = (notification: Message) => server.notification(notification, undefined, call);
  const send = (message: Message, second?: never, third?: never) => server.request(message, second, third, call);

  if (server.generation === 'v1') {
    return {
      signal,
      sessionId,
      requestId,
      _meta: params?._meta,
      authInfo: http?.authInfo,
      get requestInfo() {
        return http && { headers: Object.fromEntries(http.request().headers), url: new URL(http.request().url) };
      },
      sendNotification: async (notification: Message) => (signal.aborted ? undefined : notify(notification)),
      sendRequest: send,
    };
  }
  return {
    sessionId,
    mcpReq: {
      id: requestId,
      method,
      _meta: params?._meta,
      envelope: request.envelope ?? undefined,
      inputResponses: request.inputResponses ?? undefined,
      requestState: () => state.value,
      signal,
      send,
      notify,
      log: (level: string, data: unknown, logger?: string) => server.log({ level, data, logger }, call),
      elicitInput: (...args: Parameters<Server['elicitInput']>) => server.elicitInput(...args),
      requestSampling: server.createMessage,
    },
    http: http && {
      authInfo: http.authInfo,
      get req() {
        return http.request();
      },
    },
  };
}
