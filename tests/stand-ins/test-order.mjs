import test, { after, afterEach, before, beforeEach, describe, it } from 'node:test';

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const say = (words) => (t) => console.log(words, t.name);

before(() => console.log('root before'));
after(() => console.log('root after'));
beforeEach(say('root beforeEach'));
afterEach(say('root afterEach'));

test('first', async (t) => {
  t.after(() => console.log('first after'));
  t.beforeEach(say('first beforeEach'));
  await pause(5);
  await t.test('inner', say('running'));
  await t.test('inner two', (inner) => inner.test('innermost', say('running')));
});

describe('suite', () => {
  before(async () => (await pause(5), console.log('suite before')));
  after(() => console.log('suite after'));
  beforeEach(say('suite beforeEach'));
  afterEach(say('suite afterEach'));
  it('one', say('running'));
  describe('nested', () => it('two', say('running')));
  it('by callback', (t, done) => void setTimeout(done, 5));
});

test(function named() {});
await test('awaited', say('running'));
console.log('after awaited');
