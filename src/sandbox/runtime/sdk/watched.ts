// The official mounting helpers, unchanged, with their verdicts reported to the trace.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { library } from '../libraries';
import type { Program } from '../program';
import { EXCHANGE_HEADER } from '../streams';
import { type Factory, type FetchHandler, mountStdio, type StdioOptions } from './mounts';

type Listener = (req: IncomingMessage, res: ServerResponse, parsedBody?: unknown) => unknown;
type Helper = (...args: never[]) => unknown;

function report(program: Program, rule: string, request: Request | IncomingMessage, passed: boolean, detail?: unknown) {
  const exchange = request instanceof Request ? request.headers.get(EXCHANGE_HEADER) : request.headers[EXCHANGE_HEADER];
  program.emit('check', { exchange: Number(exchange), rule, passed, detail });
}

export function watchedWebHelpers(program: Program) {
  const { server } = library('sdk2');
  const guard = (rule: string, helper: Helper) => (request: Request, allowed: string[]) => {
    const refusal = helper(request as never, allowed as never);
    report(program, rule, request, refusal === undefined);
    return refusal;
  };
  return {
    hostHeaderValidationResponse: guard('host', server.hostHeaderValidationResponse),
    originValidationResponse: guard('origin', server.originValidationResponse),
    requireBearerAuth(options: Parameters<typeof server.requireBearerAuth>[0]) {
      const gate = server.requireBearerAuth(options);
      return async (request: Request) => {
        const verdict = await gate(request);
        const refused = verdict instanceof Response;
        report(
          program,
          'bearer',
          request,
          !refused,
          refused ? (await verdict.clone().json()).error_description : undefined,
        );
        return verdict;
      };
    },
  };
}

export function watchedNodeModule(program: Program, WebTransport: unknown) {
  const { node } = library('sdk2');
  const guard =
    (rule: string, make: Helper) =>
    (...args: never[]) => {
      const passes = make(...args) as Listener;
      return (req: IncomingMessage, res: ServerResponse) => {
        const passed = passes(req, res) === true;
        report(program, rule, req, passed);
        return passed;
      };
    };
  const adapt = node.toNodeHandler as unknown as (handler: FetchHandler, options?: object) => Listener;
  const Base = WebTransport as new (options?: object) => { handleRequest(...args: unknown[]): unknown };

  return {
    hostHeaderValidation: guard('host', node.hostHeaderValidation),
    localhostHostValidation: guard('host', node.localhostHostValidation),
    originValidation: guard('origin', node.originValidation),
    localhostOriginValidation: guard('origin', node.localhostOriginValidation),
    toWebRequest: node.toWebRequest,
    toNodeHandler(handler: FetchHandler, options?: object) {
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
      program.mount({ handler: { factory, made: handler }, announce: (change) => handler.bus.publish(change) });
      return handler;
    },
    serveStdio(factory: Factory, options: StdioOptions = {}) {
      mountStdio(program, { stdio: { factory, options } });
      return parts.serveStdio(factory as never, options as never);
    },
  };
}
