// What nearly every Node program uses.
export { Buffer, bufferModule } from '../node/buffer';
export { events } from '../node/events';
export { honoNodeServer } from '../node/hono-serve';
export { httpModule } from '../node/http';
export { realHttpModule } from '../node/http-real';
export * as limits from '../node/limits';
export { createProcess } from '../node/process';
export { readline } from '../node/readline';
export { consumers, stream, webStreams } from '../node/stream';
export { makePromisifiable, timersModule, timerPromises } from '../node/timer-modules';
export * as stringDecoder from 'string_decoder';
