// A module that a file may import.
import type { TestRun } from '../node/test/run';
import type { Program } from '../program';
import type { Library } from '../protocol';
import type { InMemoryTraffic } from '../sdk/in-memory';
import type { notedMountings } from '../sdk/watched';

/** The SDK's classes and mounting functions: the official ones or their stand-ins. */
type Parts = Parameters<typeof notedMountings>[1] &
  Record<'Server' | 'McpServer' | 'StdioServerTransport' | 'WebStandardStreamableHTTPServerTransport', unknown>;

export interface Surroundings {
  program: Program;
  globals: Record<string, unknown>;
  parts: Parts;
  inMemory: InMemoryTraffic;
  /** The program is a client or a test, and no server. */
  isScript: boolean;
  /** The libraries of which it has a copy of its own. */
  copies: Partial<Record<Library, unknown>>;
  /** There once the file has imported `node:test`. */
  tests?: TestRun;
  /** The exports of the server that a test imports. */
  counterpart?: object;
}

export interface Module {
  needs?: Library[];
  /** The exports that the runtime supplies itself. An import of only these needs no library. */
  standIns?: string[];
  /** The exports that also need the JSON Schema validator. `*` is the whole module. */
  withValidator?: string[];
  create(surroundings: Surroundings): object;
}
