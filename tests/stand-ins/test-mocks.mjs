import { mock, test } from 'node:test';

const store = { find: (id) => `real ${id}` };

test('functions', () => {
  const double = mock.fn((n) => n * 2);
  double.mock.mockImplementationOnce(() => 'once');
  console.log(double(1), double(2), double.mock.callCount());
  console.log(double.mock.calls.map((call) => [call.arguments, call.result]));
  double.mock.resetCalls();
  const twice = mock.fn(
    () => 'original',
    () => 'stand-in',
    { times: 2 },
  );
  console.log(double.mock.calls.length, twice(), twice(), twice(), mock.fn()());
});

test('methods', (t) => {
  t.mock.method(store, 'find', () => 'mocked');
  console.log(store.find(7), store.find.mock.calls[0].arguments, store.find.mock.calls[0].this === store);
});

test('are restored', () => console.log(store.find(7), 'mock' in store.find));
