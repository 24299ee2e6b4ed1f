// The official mounting helpers, unchanged, with their verdicts reported to the trace.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { markExchange } from '../exchanges';
import { library } from '../libraries';
import type { Program } from '../program';
import type { Change, Guard } from '../protocol';
import { type Factory, type FetchHandler, mountStdio, type StdioOptions, toSdkChange } from './mounts';

type Listener = (req: IncomingMessage, res: ServerResponse, parsedBody?: unknown) => unknown;
type Helper = (...args: never[]) => unknown;
type Sdk = ReturnType<typeof library<'sdk2'>>['server'];
type GateOptions = Parameters<Sdk['requireBearerAuth']>[0];

function report(program: Program, guard: Guard, request: object, hasPassed: boolean, reason?: string) {
  program.emit({ mounting: { guard: { exchange: program.exchangeOf(request), guard, hasPassed, reason } } });
}

export function watchedWebHelpers(program: Program) {
  const { server } = library('sdk2');
  const watched = (guard: Guard, helper: Helper) => (request: Request, allowed: string[]) => {
    const refusal = helper(request as never, allowed as never);
    report(program, guard, request, refusal === undefined);
    return refusal;
  };
  return {
    hostHeaderValidationResponse: watched('host', server.hostHeaderValidationResponse),
    originValidationResponse: watched('origin', server.originValidationResponse),
    requireBearerAuth: (options: GateOptions) => watchedGate(program, server, options),
  };
}

const reasonOf = async (refusal: Response): Promise<string> => String((await refusal.clone().json()).error_description);

function watchedGate(program: Program, sdk: Sdk, options: GateOptions) {
  // The SDK checks its options here, and not at the first request.
  sdk.requireBearerAuth(options);
  return async (request: Request) => {
    // The learner's verifier runs once, however often the gate does.
    let verified: ReturnType<GateOptions['verifier']['verifyAccessToken']> | undefined;
    const verifyAccessToken = (token: string) =>
      (verified ??= (async () => options.verifier.verifyAccessToken(token))());
    const judge = (changes?: Partial<GateOptions>) =>
      sdk.requireBearerAuth({ ...options, ...changes, verifier: { verifyAccessToken } })(request);

    const verdict = await judge();
    if (!(verdict instanceof Response)) {
      report(program, 'bearer', request, true);
      return verdict;
    }
    // A wrong audience has the same status as a bad token. It is the cause if the gate judges otherwise without it.
    const reason = await reasonOf(verdict);
    const forAnyAudience = await judge({ expectedResource: undefined });
    const isAudience = !(forAnyAudience instanceof Response) || (await reasonOf(forAnyAudience)) !== reason;
    report(program, isAudience ? 'audience' : verdict.status === 403 ? 'scope' : 'bearer', request, false, reason);
    return verdict;
  };
}

export function watchedNodeModule(program: Program, WebTransport: unknown) {
  const { node } = library('sdk2');
  const watched =
    (guard: Guard, make: Helper) =>
    (...args: never[]) => {
      const passes = make(...args) as Listener;
      return (req: IncomingMessage, res: ServerResponse) => {
        const hasPassed = passes(req, res) === true;
        report(program, guard, req, hasPassed);
        return hasPassed;
      };
    };
  const toNodeHandler = node.toNodeHandler as unknown as (handler: FetchHandler, options?: object) => Listener;
  /** The SDK builds a new web `Request`, which belongs to the same exchange as `req`. */
  const adapt =
    (handler: FetchHandler, options?: object): Listener =>
    (req, ...rest) => {
      const exchange = program.exchangeOf(req);
      const fetch: FetchHandler['fetch'] = (request, extras) => {
        markExchange(request.headers, exchange);
        return handler.fetch(request, extras);
      };
      return toNodeHandler({ fetch }, options)(req, ...rest);
    };
  const Base = WebTransport as new (options?: object) => { handleRequest(...args: unknown[]): unknown };

  return {
    hostHeaderValidation: watched('host', node.hostHeaderValidation),
    localhostHostValidation: watched('host', node.localhostHostValidation),
    originValidation: watched('origin', node.originValidation),
    localhostOriginValidation: watched('origin', node.localhostOriginValidation),
    async toWebRequest(...args: Parameters<typeof node.toWebRequest>) {
      const exchange = program.exchangeOf(args[0]);
      const request = await node.toWebRequest(...args);
      markExchange(request.headers, exchange);
      return request;
    },
    toNodeHandler(handler: FetchHandler, options?: object) {
      // The SDK checks its options here, and not at the first request.
      toNodeHandler(handler, options);
      const listener = adapt(handler, options);
      program.mount({ nodeHandler: { made: listener, entry: program.http.asFetch(listener) } });
      return listener;
    },
    NodeStreamableHTTPServerTransport: class extends Base {
      override handleRequest(...args: Parameters<Listener>) {
        return adapt({ fetch: (request, extras) => super.handleRequest(request, extras) as Promise<Response> })(
          ...args,
        );
      }
    },
  };
}

/** Wraps the two mounting calls so that the file's choice is remembered. */
export function notedMountings(program: Program, parts: { createMcpHandler?: Helper; serveStdio: Helper }) {
  return {
    createMcpHandler(factory: Factory, options?: object) {
      const handler = parts.createMcpHandler?.(factory as never, options as never) as FetchHandler & {
        bus: { publish(change: unknown): void };
      };
      const announce = (change: Change) => handler.bus.publish(toSdkChange(change));
      program.mount({ handler: { factory, made: handler }, announce });
      return handler;
    },
    serveStdio(factory: Factory, options: StdioOptions = {}) {
      mountStdio(program, { stdio: { factory, options } });
      return parts.serveStdio(factory as never, options as never);
    },
  };
}
