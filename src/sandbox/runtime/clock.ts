// `Date` runs ahead by whatever the learner has added, so signed state and tokens expire.
import type { SetClock } from './protocol';

const RealDate = Date;
let offset = 0;

export function setClock({ aheadMs }: SetClock): void {
  offset = aheadMs;
}

export const clockOffset = () => offset;

/** A `Date` class that takes the present from `now`. */
export function dateWith(now: () => number): DateConstructor {
  return new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (target, args, subclass) => Reflect.construct(target, args.length > 0 ? args : [now()], subclass),
    get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
  });
}

globalThis.Date = dateWith(() => RealDate.now() + offset);
RealDate.prototype.constructor = Date;
