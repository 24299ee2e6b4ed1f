// Puts on the wire what a learner's client says to a server in the same program.
import { library } from '../libraries';
import type { Program } from '../program';
import type { FetchHandler } from './mounts';

interface Transport {
  send(message: never, options?: never): Promise<void>;
  close(): Promise<void>;
}

interface TransportClass {
  new (): object;
  createLinkedPair(): [Transport, Transport];
}

export class InMemoryTraffic {
  readonly #open = new Set<number>();
  #made = 0;

  constructor(readonly program: Program) {}

  /** How many linked pairs have not been closed. */
  get leftOpen() {
    return this.#open.size;
  }

  /** An SDK's `InMemoryTransport`, whose pairs are overheard. */
  watchedTransport(InMemoryTransport: TransportClass) {
    const createLinkedPair = () => this.#watch(InMemoryTransport.createLinkedPair());
    return class extends InMemoryTransport {
      static override createLinkedPair = createLinkedPair;
    };
  }

  /** Overhears the requests that are given straight to what `createMcpHandler` made. */
  watchHandler(handler: FetchHandler): void {
    const { fetch } = handler;
    handler.fetch = async (request, options) => {
      const body = options?.parsedBody ? JSON.stringify(options.parsedBody) : await request.clone().text();
      if (body) this.#overhear(body, true);
      const response = await fetch(request, options);
      if (!response.headers.get('content-type')?.startsWith('text/event-stream')) {
        const reply = await response.clone().text();
        if (body && reply) this.#overhear(reply, false);
        return response;
      }
      return new Response(response.body?.pipeThrough(this.#overhearingEvents()), response);
    };
  }

  #overhearingEvents(): TransformStream<Uint8Array, Uint8Array> {
    const decoder = new TextDecoder();
    const parser = library('sse').createParser({ onEvent: ({ data }) => data && this.#overhear(data, false) });
    return new TransformStream({
      transform(chunk, controller) {
        parser.feed(decoder.decode(chunk, { stream: true }));
        controller.enqueue(chunk);
      },
    });
  }

  #overhear(text: string, isFromClient: boolean): void {
    this.program.emit({ inMemory: { isFromClient, text } });
  }

  #watch(ends: [Transport, Transport]): [Transport, Transport] {
    const pair = ++this.#made;
    // The two ends are alike, so the client is whichever speaks first.
    let client: Transport | undefined;
    this.#open.add(pair);
    for (const end of ends) {
      const [send, close] = [end.send.bind(end), end.close.bind(end)];
      end.send = (message, options) => {
        client ??= end;
        if (this.#open.has(pair)) this.#overhear(JSON.stringify(message), end === client);
        return send(message, options);
      };
      end.close = () => (this.#open.delete(pair), close());
    }
    return ends;
  }
}
