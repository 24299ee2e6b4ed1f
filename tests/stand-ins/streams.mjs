import { EventEmitter, on, once } from 'node:events';
import readline from 'node:readline';
import { createInterface } from 'node:readline/promises';
import { PassThrough, Readable, Transform } from 'node:stream';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { StringDecoder } from 'node:string_decoder';

const bytes = Buffer.from('one\r\ntwé\n\nthree\rfour\nlast');
for (const size of [1, 4, 100]) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
  const lines = [];
  for await (const line of createInterface({ input: Readable.from(chunks), crlfDelay: Infinity })) lines.push(line);
  console.log(lines);
}

const input = new PassThrough();
const reader = readline.createInterface(input);
reader.question('', (answer) => console.log('answer', answer));
reader.on('line', (line) => console.log('line', line));
input.end('a\nb\n');
await once(reader, 'close');

const shout = new Transform({ transform: (chunk, _, done) => done(null, String(chunk).toUpperCase()) });
// Joined, because a stream promises nothing about where its chunks end.
await pipeline(Readable.from(['a', 'b']), shout, async (source) => console.log((await source.toArray()).join('')));
console.log(
  await json(Readable.fromWeb(new Response('{"a":1}').body)),
  await new Response(Readable.toWeb(Readable.from([bytes]))).text(),
);
console.log(new StringDecoder('utf8').write(Buffer.from([0xc3])).length);

const emitter = new EventEmitter();
const ticks = on(emitter, 'tick', { close: ['done'] });
for (const event of ['tick', 'tick', 'done', 'tick']) emitter.emit(event, 1, 2);
for await (const tick of ticks) console.log(tick);

const prompts = new Transform({ transform: (chunk, _, done) => done(null, chunk) });
const prompting = createInterface({ input: Readable.from([]), output: prompts, prompt: 'first ' });
prompting.prompt();
prompting.setPrompt('second');
prompting.prompt();
console.log((await prompts.end().toArray()).join(''), prompting.getPrompt());
