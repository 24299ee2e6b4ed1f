import { setInterval as every, setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const timer = setTimeout(() => console.log('cleared, so never'), 5);
console.log(timer.hasRef(), timer.unref().hasRef(), typeof +timer);
clearTimeout(String(+timer));
await new Promise((resolve) => setTimeout((...args) => resolve(console.log(args)), '10', 'a', 'b'));

let runs = 0;
await new Promise((resolve) => {
  const again = setTimeout(() => (++runs < 3 ? again.refresh() : resolve()), 1);
});
await new Promise((resolve) => {
  const repeating = setInterval(() => ++runs === 6 && resolve(clearInterval(repeating)), 1);
});
await new Promise((resolve) => setImmediate(resolve));
await new Promise((resolve) => process.nextTick(resolve));
console.log(runs, await sleep(1, 'value'), await promisify(setTimeout)(1, 'promised'));
console.log(await sleep(1000, 0, { signal: AbortSignal.timeout(1) }).catch((error) => [error.name, error.code]));
for await (const value of every(1, 'tick')) {
  console.log(value);
  break;
}
