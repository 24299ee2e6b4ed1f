// The interpreter, and the devices through which the program in it reaches the runtime.
import { addDevice, makeReadOnly } from './files';
import { type Module, type Recall, startInterpreter } from './interpreter';
import { Memory } from './memory';

/** The program whose step is running. */
export interface Running {
  recall: Recall;
  answer(message: { kind: string; content: unknown }): unknown;
  write(stream: 'stdout' | 'stderr', bytes: Uint8Array): void;
  readStdin(): never;
}

export class PythonMachine {
  readonly memory: Memory;
  readonly #step: number;
  readonly #slot: { running?: Running };

  static async start(files: Map<string, ArrayBuffer>): Promise<PythonMachine> {
    const slot: { running?: Running } = {};
    return new PythonMachine(
      await startInterpreter(files, (act) => (slot.running ? slot.running.recall(act) : act())),
      slot,
    );
  }

  private constructor(
    readonly module: Module,
    slot: { running?: Running },
  ) {
    this.#slot = slot;
    this.#addDevices();
    makeReadOnly(module.FS);
    this.#step = module.stringToNewUTF8("__import__('workbook.program').program.step()");
    this.memory = new Memory(module);
  }

  /** Runs one step of the program that is in memory. What `running` throws abandons the step, and that memory. */
  step(running: Running): void {
    this.#slot.running = running;
    try {
      if (this.module._PyRun_SimpleString(this.#step) !== 0) throw new Error('The program has broken its interpreter.');
    } finally {
      this.#slot.running = undefined;
    }
  }

  #addDevices(): void {
    const { FS } = this.module;
    const running = () => this.#slot.running as Running;
    let unread = new Uint8Array();
    addDevice(FS, '/dev/workbook', {
      write(_stream, heap, offset, length) {
        const message = JSON.parse(new TextDecoder().decode(heap.slice(offset, offset + length)));
        unread = new TextEncoder().encode(JSON.stringify(running().answer(message) ?? null));
        return length;
      },
      read(_stream, heap, offset, length) {
        const piece = unread.subarray(0, length);
        heap.set(piece, offset);
        unread = unread.subarray(length);
        return piece.length;
      },
    });
    addDevice(FS, '/dev/workbook-stdin', { read: () => running().readStdin() });
    for (const name of ['stdout', 'stderr'] as const) {
      addDevice(FS, `/dev/workbook-${name}`, {
        write(_stream, heap, offset, length) {
          running().write(name, heap.slice(offset, offset + length));
          return length;
        },
      });
    }
  }
}
