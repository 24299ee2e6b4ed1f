import assert from 'node:assert/strict';
import { before, beforeEach, describe, it, test } from 'node:test';

const never = () => new Promise(() => {});
const fail = () => assert.fail('on purpose');

test('throws', fail);
test('rejects', async () => fail());
test('calls back with an error', (t, done) => done(new Error('no')));
test('skipped by option', { skip: 'why' }, fail);
test.skip('skipped by name', fail);
test('skips itself', (t) => t.skip());
test.todo('not written');
test('todo that fails', { todo: true }, fail);
test('has no body');
test('a subtest fails', (t) => t.test('the subtest', fail));
test('a subtest is not awaited', (t) => void t.test('late', () => new Promise((resolve) => setTimeout(resolve, 20))));
test('times out', { timeout: 20 }, (t) => {
  t.signal.addEventListener('abort', () => console.log('aborted'));
  t.after(() => console.log('cleaned up'));
  return never();
});
test('its after hook fails', (t) => t.after(fail));
test('keeps its plan', (t) => {
  t.plan(2);
  t.assert.equal(1, 1);
  t.assert.deepEqual({}, {});
});
test('misses its plan', { plan: 1 }, () => {});

describe('a slow suite', { timeout: 20 }, () => {
  it('stalls', (t) => (t.after(() => console.log('closed')), never()));
  it('is cancelled', () => console.log('never runs'));
});
describe('a suite whose before fails', () => {
  before(fail);
  it('does not run', () => console.log('never runs'));
});
describe('a suite whose beforeEach fails', () => {
  beforeEach(fail);
  it('does not run either', () => console.log('never runs'));
});
describe.skip('a skipped suite', () => it('is not declared', fail));
describe('a concurrent suite', { concurrency: true }, () => {
  let release;
  it('waits for the next', () => new Promise((resolve) => (release = resolve)));
  it('releases it', () => new Promise((resolve) => setTimeout(() => (release(), setTimeout(resolve, 5)), 5)));
});
