// The last argument of every handler, as each generation spells it.
import { type RequestHead, toRequest } from '../requests';
import { origins } from '../streams';
import type { Message, Peer, Server } from './server';

export interface HttpFacts {
  request: RequestHead;
  authInfo?: { resource?: string } | null;
  /** Set when the request came through the learner's own mounting. */
  origin?: number | null;
}

export interface CallFacts {
  requestId: string | number;
  peer: Peer;
  sessionId?: string;
  envelope?: object;
  inputResponses?: object;
  requestState?: string;
  http?: HttpFacts;
}

export function httpOf(facts: HttpFacts | undefined): { request: () => Request; authInfo?: unknown } | undefined {
  if (!facts) return undefined;
  const origin = origins.get(facts.origin ?? 0);
  if (origin) return { request: () => origin.request, authInfo: origin.authInfo };
  const { authInfo } = facts;
  let request: Request | undefined;
  return {
    // Built on demand: few handlers look, and a Request is slow to make.
    request: () => (request ??= toRequest(facts.request)),
    authInfo: authInfo ? { ...authInfo, resource: URL.parse(authInfo.resource ?? '') ?? undefined } : undefined,
  };
}

/** Runs the file's code for a request as if its own mounting had called it, where it has one. */
export function asFromMounting<Result>(facts: HttpFacts | undefined, run: () => Promise<Result>): Promise<Result> {
  return origins.get(facts?.origin ?? 0)?.inContext?.(run) ?? run();
}

export function createContext(
  server: Server,
  call: number,
  { method, params }: Message,
  facts: CallFacts,
  signal: AbortSignal,
  state: { value: unknown },
) {
  const { requestId, sessionId, envelope, inputResponses } = facts;
  const http = httpOf(facts.http);
  const notify = (notification: Message) => server.notification(notification, undefined, call);
  const send = (request: Message, second?: never, third?: never) => server.request(request, second, third, call);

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
      envelope,
      inputResponses,
      requestState: () => state.value,
      signal,
      send,
      notify,
      log: async (level: string, data: unknown, logger?: string) =>
        void (await server.outbound('log', { params: { level, data, logger } }, call)),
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
