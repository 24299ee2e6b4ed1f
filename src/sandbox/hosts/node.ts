// The CLI's child process. It has a socket to Rust, one message a line in each direction.
// Learner code runs in a thread, so that this one can still exit with its parent during an endless loop.
import { writeSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import type { Port } from '../runtime/port';
import type { start } from '../runtime/main';

/** Beyond this many characters that Rust has not read, the thread waits, as it would on a full pipe. */
const MAX_UNREAD = 32 * 1024 * 1024;

interface Handover {
  runtime: string;
  assets?: string;
  /** One number, which both threads count in. */
  unread: Int32Array;
}

function relay(): void {
  const [parentsPort, password = ''] = (process.env.MCP_WORKBOOK_PARENT ?? '').split(' ');
  const assets = process.env.MCP_WORKBOOK_ASSETS;
  delete process.env.MCP_WORKBOOK_PARENT;
  delete process.env.MCP_WORKBOOK_ASSETS;
  const socket = connect({ host: '127.0.0.1', port: Number(parentsPort), noDelay: true });
  socket.write(password);
  const unread = new Int32Array(new SharedArrayBuffer(4));
  let worker: Worker | undefined;
  const leave = () => process.kill(process.pid, 'SIGKILL');
  const forward = (text: string) =>
    socket.write(`${text}\n`, () => {
      Atomics.sub(unread, 0, text.length);
      Atomics.notify(unread, 0);
    });
  // Ctrl-C reaches this process too, and Rust passes it on to the file.
  process.on('SIGINT', () => {});

  createInterface({ input: socket, crlfDelay: Infinity })
    .on('line', (line) => {
      if (worker) return worker.postMessage(line);
      const handover: Handover = { runtime: JSON.parse(line), assets, unread };
      // This script came as the last of Node's arguments.
      worker = new Worker(process.execArgv.at(-1) ?? '', {
        eval: true,
        execArgv: [],
        workerData: handover,
        stdout: true,
        stderr: true,
      });
      // Not through `process.stdout`, which would make the descriptor that Rust shares non-blocking.
      worker.stdout.on('data', (bytes: Buffer) => writeSync(1, bytes));
      worker.stderr.on('data', (bytes: Buffer) => writeSync(2, bytes));
      worker.on('message', forward).on('exit', leave);
    })
    .on('close', leave)
    .on('error', leave);
}

function runLearnerCode(parent: NonNullable<typeof parentPort>, { runtime, assets, unread }: Handover): void {
  const port: Port = {
    onmessage: null,
    postMessage(text) {
      for (let count; (count = Atomics.load(unread, 0)) > MAX_UNREAD;) Atomics.wait(unread, 0, count);
      Atomics.add(unread, 0, text.length);
      parent.postMessage(text);
    },
  };
  parent.on('message', (data: string) => port.onmessage?.({ data }));

  // With the port no longer holding the thread, Node itself says when nothing else does.
  let idle: Promise<void> | undefined;
  const untilIdle = () =>
    (idle ??= new Promise((resolve) => {
      parent.unref();
      process.once('beforeExit', () => {
        parent.ref();
        idle = undefined;
        setImmediate(resolve);
      });
    }));

  const module = {} as { exports: { start: typeof start } };
  new Function('module', runtime)(module);
  const uncaught = module.exports.start(port, { require, untilIdle, assets });
  process.on('uncaughtException', (thrown) => uncaught(thrown, 'uncaughtException'));
  process.on('unhandledRejection', (thrown) => uncaught(thrown, 'unhandledRejection'));
}

if (isMainThread) relay();
else if (parentPort) runLearnerCode(parentPort, workerData);
