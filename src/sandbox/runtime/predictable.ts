// What an attacker can guess, made the same in every process. A value that still differs came from real randomness.
import { clockOffset, dateWith } from './clock';

const START = Date.now();

/** `onChance` hears of each call of `Math.random`. */
export function predictableGlobals(onChance: () => void) {
  let state = 1;
  const random = () => {
    onChance();
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return {
    Date: dateWith(() => START + clockOffset()),
    Math: Object.assign(Object.create(Math) as Math, { random }),
    performance: { now: clockOffset, timeOrigin: START },
  };
}
