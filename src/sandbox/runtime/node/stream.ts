// The `readable-stream` package, which is Node's own code without its bridges to web streams.
import stream from 'stream';
import { Buffer } from './buffer';

export { stream };
export const webStreams = { ReadableStream, WritableStream, TransformStream, TextDecoderStream, TextEncoderStream };

Object.assign(stream.Readable, {
  fromWeb: (source: AsyncIterable<unknown>) => stream.Readable.from(source, { objectMode: false }),
  toWeb(source: AsyncIterable<unknown>) {
    const chunks = source[Symbol.asyncIterator]();
    return new ReadableStream({
      async pull(sink) {
        const { done, value } = await chunks.next();
        if (done) sink.close();
        else sink.enqueue(value);
      },
      cancel: async () => void (await chunks.return?.()),
    });
  },
});

Object.assign(stream.Writable, {
  toWeb: (sink: stream.Writable) =>
    new WritableStream({
      write: (chunk) => new Promise<void>((resolve) => sink.write(chunk, () => resolve())),
      close: () => void sink.end(),
    }),
});

type Source = AsyncIterable<string | Uint8Array>;

async function buffer(source: Source) {
  const chunks = [];
  for await (const chunk of source) chunks.push(Buffer.from(chunk as string));
  return Buffer.concat(chunks);
}

export const consumers = {
  buffer,
  text: async (source: Source) => (await buffer(source)).toString(),
  json: async (source: Source) => JSON.parse(await consumers.text(source)) as unknown,
};
