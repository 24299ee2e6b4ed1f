class Order {
  id = 7;
}
const cycle = { list: Array(2), deep: { a: { b: { c: 1 } } } };
cycle.self = cycle;
console.log('%s has %d %j%%', 'Ada', 3.5, { a: 1 }, 'more', null, -0, 10n, Symbol('s'));
console.log(cycle, new Map([['a', new Set([1])]]), new Order(), [undefined], /x/g, new Date(0), Buffer.from('hi'));
console.log();
console.group('group');
console.info('two\nlines');
console.groupEnd();
console.count();
console.count();
console.dir({ a: { b: { c: { d: 1 } } } }, { depth: 0 });
console.table([{ a: 1, b: 'x' }, { a: 22 }, 3]);
console.assert(true, 'silent');
process.stdout.write(Buffer.from('bytes é\n'));
