// `Date` runs ahead by whatever the learner has added, so signed state and tokens expire.

const RealDate = Date;
let offset = 0;

export function setClock(message: { offset: number }): void {
  offset = message.offset;
}

const now = () => RealDate.now() + offset;

globalThis.Date = new Proxy(RealDate, {
  construct: (target, args, subclass) => Reflect.construct(target, args.length > 0 ? args : [now()], subclass),
  get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
});
