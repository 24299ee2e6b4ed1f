// Whatever Node has and the page lacks says so when it is used, so that nobody looks for a fault of their own.
import { OUTSIDE } from '../failure';

/** The functions that each of Node's modules exports. The bundler reads them from the real Node. */
declare const NODE_FUNCTIONS: Record<string, string[]>;

export const pageLimit = (what: string) =>
  new Error(`The page has no ${what}: that is the workbook's limit. ${OUTSIDE}`);

/** Gives a port of the module `name` a function that throws for each one that it lacks. */
export function withLimits<Port extends object>(name: string, port: Port): Port {
  const missing = (NODE_FUNCTIONS[name] ?? []).filter((member) => !(member in port));
  for (const member of missing) {
    // Not an arrow, because it may be called with `new`.
    const value = function () {
      throw pageLimit(`${name}.${member}`);
    };
    Object.defineProperty(port, member, { value, writable: true, configurable: true });
  }
  return port;
}
