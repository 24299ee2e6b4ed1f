// A `BroadcastChannel` that reaches the other replicas of a deployment, as a message broker would.
import type { Program } from './program';

const channels = new Set<{ name: string; program: Program; deliver(data: unknown): void }>();

export function createBroadcastChannel(program: Program) {
  return class BroadcastChannel extends EventTarget {
    onmessage?: (event: MessageEvent) => void;
    readonly program = program;

    constructor(readonly name: string) {
      super();
      channels.add(this);
      program.cleanups.add(() => this.close());
    }

    postMessage(data: unknown) {
      if (!channels.has(this)) throw new DOMException('BroadcastChannel is closed.', 'InvalidStateError');
      program.countOutput();
      for (const other of channels) {
        const sameCluster = other.program.options.cluster === program.options.cluster;
        if (other !== this && other.name === this.name && sameCluster) other.deliver(structuredClone(data));
      }
    }

    deliver(data: unknown) {
      queueMicrotask(() => {
        const event = new MessageEvent('message', { data });
        if (!program.ended) program.guard(() => (this.onmessage?.(event), this.dispatchEvent(event)));
      });
    }

    close() {
      channels.delete(this);
    }

    ref = () => this;
    unref = () => this;
  };
}
