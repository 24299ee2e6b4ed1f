// Gets the pack's files from the sandbox's host. They are too large to pass through Rust as text.
import type * as Files from 'node:fs';
import { SourceError } from '../failure';
import type { Machine } from '../machine';

const NAMES = ['python.wasm', 'python-stdlib.zip', 'python-packages.zip'];

export type Pack = Map<string, ArrayBuffer>;

export async function readPack(machine: Machine | undefined, askPage: () => Promise<unknown>): Promise<Pack> {
  if (!machine) {
    const pack = await askPage();
    if (pack instanceof Map) return pack;
    throw new SourceError('Could not download Python. Check the connection, and edit the file to try again.');
  }
  if (!machine.assets) throw new SourceError('Python comes with the built site, and none is beside the program.');
  const { readFileSync } = machine.require('node:fs') as typeof Files;
  return new Map(NAMES.map((name) => [name, new Uint8Array(readFileSync(`${machine.assets}/${name}`)).buffer]));
}
