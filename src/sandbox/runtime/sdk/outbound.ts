// Messages that the learner's code sends to the client. Rust sends them, and says how that went.
import { sendEvent } from '../port';
import type { Outbound, OutboundOutcome, SettleOutbound } from '../protocol';

let lastNumber = 0;
const waiting = new Map<number, (outcome: OutboundOutcome) => void>();

export function sendOutbound(instance: number, message: Omit<Outbound, 'number'>): Promise<OutboundOutcome> {
  return new Promise((resolve) => {
    const number = ++lastNumber;
    sendEvent(instance, { outbound: { ...message, number } });
    waiting.set(number, resolve);
  });
}

export function settleOutbound({ number, outcome }: SettleOutbound): void {
  waiting.get(number)?.(outcome);
  waiting.delete(number);
}
