// A pretend machine on which the time and `Math.random` are the same in every process.
// Graders use it to tell real randomness from what can be guessed, and exports to see which replies vary.
import { FEW_BYTES } from './chance';
import { clockOffset, dateWith } from './clock';
import type { Program } from './program';

const START = Date.now();

export function predictableGlobals(program: Program) {
  let state = 1;
  const random = () => {
    program.noteUse('usedChance');
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const getRandomValues = (view: Uint8Array<ArrayBuffer>) => {
    if (view.byteLength <= FEW_BYTES) program.noteUse('usedChance');
    return crypto.getRandomValues(view);
  };
  const now = () => {
    program.noteUse('usedClock');
    return START + clockOffset();
  };
  return {
    crypto: { getRandomValues, randomUUID: () => crypto.randomUUID(), subtle: crypto.subtle },
    Date: dateWith(now),
    Math: Object.assign(Object.create(Math) as Math, { random }),
    performance: { now: clockOffset, timeOrigin: START },
  };
}
