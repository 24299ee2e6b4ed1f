// One interpreter serves every Python program. Each has its own copy of the memory, as after a fork.
import type { Module } from './interpreter';

/** A little more than is in use, so that the buffer fits a later copy too. */
const ROOM_TO_GROW = 4 * 1024 * 1024;
const MAX_SPARE_BUFFERS = 2;
/** After this long a rest, the next to run is most likely a new program, for an edit or a check. */
const REST_MS = 60;

export interface Resident {
  /** Its memory, while another's is in the interpreter. */
  image?: Uint8Array;
}

export class Memory {
  /** As it was before any program. */
  readonly pristine: Uint8Array;
  readonly #stackPointer: number;
  /** A new buffer costs several times as much to fill as one that has been used. */
  readonly #spare: ArrayBufferLike[] = [];
  /** Whose memory the interpreter holds, if that is worth anything. */
  #resident?: Resident | 'pristine' = 'pristine';
  #rest?: ReturnType<typeof setTimeout>;

  constructor(readonly module: Module) {
    this.#stackPointer = module.stackSave();
    this.pristine = this.copy();
  }

  copy(): Uint8Array {
    const used = this.module._sbrk(0) >>> 0;
    const spare = this.#spare.pop();
    const buffer = spare && spare.byteLength >= used ? spare : new ArrayBuffer(used + ROOM_TO_GROW);
    const image = new Uint8Array(buffer, 0, used);
    image.set(this.module.HEAPU8.subarray(0, used));
    return image;
  }

  release(image?: Uint8Array): void {
    if (image && image !== this.pristine && this.#spare.length < MAX_SPARE_BUFFERS) this.#spare.push(image.buffer);
  }

  /** Puts this program's memory into the interpreter, or `checkpoint` for one that has left. One that has not run yet gets the pristine one. */
  enter(program: Resident, checkpoint?: Uint8Array): void {
    if (this.#resident !== program) this.#load(checkpoint ?? program.image ?? this.pristine);
    this.release(program.image);
    program.image = undefined;
    this.#resident = program;
  }

  /** What the interpreter holds of it is worthless now. */
  leave(program: Resident): void {
    if (this.#resident === program) this.#resident = undefined;
    this.release(program.image);
    program.image = undefined;
  }

  /** Makes the copies that the next new program would have to wait for, unless a step comes first. */
  rest(): void {
    this.stayAwake();
    this.#rest = setTimeout(() => this.#load(this.pristine), REST_MS);
  }

  stayAwake(): void {
    clearTimeout(this.#rest);
  }

  #load(image: Uint8Array): void {
    if (this.#resident === 'pristine' && image === this.pristine) return;
    if (typeof this.#resident === 'object') this.#resident.image = this.copy();
    this.module.HEAPU8.set(image);
    this.module.stackRestore(this.#stackPointer);
    this.#resident = image === this.pristine ? 'pristine' : undefined;
  }
}
