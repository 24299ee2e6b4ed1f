// The CLI's child process. Its standard input is a socket to Rust, one message a line in each direction.
// Learner code runs in a thread, so that this one can still exit with its parent during an endless loop.
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { Worker } from 'node:worker_threads';

const THREAD = `
  const { parentPort, workerData } = require('node:worker_threads');
  const module = {};
  new Function('module', workerData)(module);
  const uncaught = module.exports.start(parentPort);
  process.on('uncaughtException', uncaught).on('unhandledRejection', uncaught);
`;

const socket = new Socket({ fd: 0 });
let worker: Worker | undefined;
const leave = () => process.kill(process.pid, 'SIGKILL');

createInterface({ input: socket, crlfDelay: Infinity })
  .on('line', (line) => {
    if (worker) return worker.postMessage(line);
    worker = new Worker(THREAD, { eval: true, workerData: JSON.parse(line) });
    worker.on('message', (text: string) => socket.write(`${text}\n`)).on('exit', leave);
  })
  .on('close', leave)
  .on('error', leave);
