import { EventEmitter } from 'events';

export function createInterface(options: { input: EventEmitter } | EventEmitter) {
  const input = 'input' in options ? options.input : options;
  const lines = new EventEmitter();
  let unfinished = '';
  const read = (chunk: unknown) => {
    const parts = (unfinished + String(chunk)).split(/\r?\n/);
    unfinished = parts.pop() ?? '';
    for (const line of parts) lines.emit('line', line);
  };
  input.on('data', read);

  return Object.assign(lines, {
    close() {
      input.off('data', read);
      lines.emit('close');
    },
    [Symbol.asyncIterator]() {
      const reader = new ReadableStream<string>({
        start: (sink) => void lines.on('line', (line: string) => sink.enqueue(line)),
      }).getReader();
      return { next: () => reader.read() };
    },
  });
}
