// Puts the traffic of a learner's in-memory test on the wire.
import { library } from '../libraries';
import type { Program } from '../program';

type Transport = InstanceType<ReturnType<typeof library<'sdk1'>>['inMemory']['InMemoryTransport']>;

export class LinkedPairs {
  readonly #open = new Set<number>();
  #made = 0;

  constructor(readonly program: Program) {}

  get leftOpen() {
    return this.#open.size;
  }

  module() {
    const { InMemoryTransport } = library('sdk1').inMemory;
    const createLinkedPair = () => this.#watch(InMemoryTransport.createLinkedPair());
    return {
      InMemoryTransport: class extends InMemoryTransport {
        static override createLinkedPair = createLinkedPair;
      },
    };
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
        if (this.#open.has(pair))
          this.program.emit({ inMemory: { isFromClient: end === client, text: JSON.stringify(message) } });
        return send(message, options);
      };
      end.close = () => (this.#open.delete(pair), close());
    }
    return ends;
  }
}
