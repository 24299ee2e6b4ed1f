// A pretend machine on which the time and `Math.random` are the same in every process.
// Graders use it to tell real randomness from what can be guessed, and exports to see which replies vary.
import { FEW_BYTES } from './chance';
import { clockOffset, dateWith } from './clock';

const START = Date.now();

/** `onChance` hears of each call of `Math.random`, and of each small draw from `crypto`. */
export function predictableGlobals(onChance: () => void) {
  let state = 1;
  const random = () => {
    onChance();
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const getRandomValues = (view: Uint8Array<ArrayBuffer>) => {
    if (view.byteLength <= FEW_BYTES) onChance();
    return crypto.getRandomValues(view);
  };
  return {
    crypto: { getRandomValues, randomUUID: () => crypto.randomUUID(), subtle: crypto.subtle },
    Date: dateWith(() => START + clockOffset()),
    Math: Object.assign(Object.create(Math) as Math, { random }),
    performance: { now: clockOffset, timeOrigin: START },
  };
}
