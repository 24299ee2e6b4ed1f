// Emscripten's file system lives outside Python's memory, so each program's share of it is kept apart here.

export interface Stream {
  fd: number | null;
  position: number;
}

interface Device {
  read?(stream: Stream, heap: Uint8Array, offset: number, length: number): number;
  write?(stream: Stream, heap: Uint8Array, offset: number, length: number): number;
}

export interface FileSystem {
  streams: (Stream | null)[];
  makedev(major: number, minor: number): number;
  registerDevice(number: number, device: Device): void;
  mkdev(path: string, mode: number, number: number): void;
  open(path: string, flags: string): Stream;
  chdir(path: string): void;
  cwd(): string;
  chmod(path: string, mode: number): void;
  mkdir(path: string): void;
  mkdirTree(path: string): void;
  rmdir(path: string): void;
  unlink(path: string): void;
  readdir(path: string): string[];
  lstat(path: string): { mode: number };
  isDir(mode: number): boolean;
  isFile(mode: number): boolean;
  readFile(path: string): Uint8Array;
  writeFile(path: string, bytes: Uint8Array): void;
}

const DEVICE_MAJOR = 80;
const PROGRAMS = '/programs';
let lastDevice = 0;

export function addDevice(fs: FileSystem, path: string, device: Device): void {
  const number = fs.makedev(DEVICE_MAJOR, lastDevice++);
  fs.registerDevice(number, device);
  fs.mkdev(path, 0o666, number);
}

/** Each folder comes after what it holds. */
function* walk(fs: FileSystem, folder: string): Generator<[path: string, mode: number]> {
  for (const name of fs.readdir(folder).filter((one) => one !== '.' && one !== '..')) {
    const path = `${folder}/${name}`;
    const { mode } = fs.lstat(path);
    if (fs.isDir(mode)) yield* walk(fs, path);
    yield [path, mode];
  }
}

/** What one program wrote elsewhere, the next would find. */
export function makeReadOnly(fs: FileSystem): void {
  fs.mkdir(PROGRAMS);
  for (const root of ['/lib', '/home', '/tmp', '/dev/shm', PROGRAMS]) {
    for (const [path] of walk(fs, root)) fs.chmod(path, 0o555);
    fs.chmod(root, 0o555);
  }
  for (const folder of ['/', '/dev']) fs.chmod(folder, 0o555);
}

function changingPrograms(fs: FileSystem, change: () => void): void {
  fs.chmod(PROGRAMS, 0o755);
  change();
  fs.chmod(PROGRAMS, 0o555);
}

/** A program's folder, its working folder and its open files. */
export class OwnFiles {
  readonly folder: string;
  #workingFolder: string;
  #streams: FileSystem['streams'];

  constructor(
    readonly fs: FileSystem,
    id: number,
  ) {
    this.#workingFolder = this.folder = `${PROGRAMS}/${id}`;
    changingPrograms(fs, () => fs.mkdir(this.folder));
    const others = fs.streams;
    this.#streams = fs.streams = [];
    fs.open('/dev/workbook-stdin', 'r');
    fs.open('/dev/workbook-stdout', 'w');
    fs.open('/dev/workbook-stderr', 'w');
    fs.streams = others;
  }

  during(work: () => void): void {
    this.fs.streams = this.#streams;
    this.fs.chdir(this.#workingFolder);
    try {
      work();
    } finally {
      this.#workingFolder = this.fs.cwd();
    }
  }

  /** Returns the way back to how they are now. */
  checkpoint(): () => void {
    const { fs } = this;
    const [streams, workingFolder] = [[...this.#streams], this.#workingFolder];
    const positions = streams.map((stream) => stream?.position ?? 0);
    const read = ([path, mode]: [string, number]) => [path, fs.isFile(mode) ? fs.readFile(path) : undefined] as const;
    const contents = new Map(walk(fs, this.folder).map(read));
    return () => {
      this.#remove((path) => !contents.has(path));
      for (const [path, bytes] of contents) {
        fs.mkdirTree(bytes ? path.replace(/\/[^/]*$/, '') : path);
        if (bytes) fs.writeFile(path, bytes);
      }
      [this.#streams, this.#workingFolder] = [[...streams], workingFolder];
      streams.forEach((stream, at) => stream && Object.assign(stream, { fd: at, position: positions[at] }));
    };
  }

  discard(): void {
    this.fs.chdir('/');
    this.#remove(() => true);
    changingPrograms(this.fs, () => this.fs.rmdir(this.folder));
  }

  #remove(isUnwanted: (path: string) => boolean): void {
    for (const [path, mode] of [...walk(this.fs, this.folder)].filter(([one]) => isUnwanted(one))) {
      if (this.fs.isDir(mode)) this.fs.rmdir(path);
      else this.fs.unlink(path);
    }
  }
}
