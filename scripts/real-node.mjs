// Facts about the real Node and SDK, for the bundler to write into the sandbox. They tell the workbook's limits from typos.
import { readdirSync } from 'node:fs';
import { METHODS, STATUS_CODES } from 'node:http';
import { builtinModules, createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const PORTED = `assert assert/strict buffer console crypto events http path perf_hooks process querystring readline
  readline/promises stream stream/consumers stream/promises stream/web string_decoder
  path/posix test timers timers/promises url util`.split(/\s+/);

const asDefinitions = (facts) =>
  Object.fromEntries(Object.entries(facts).map(([name, fact]) => [name, JSON.stringify(fact)]));

function functionsOf(name) {
  // By descriptor, because reading some members prints a deprecation warning.
  const members = Object.entries(Object.getOwnPropertyDescriptors(require(`node:${name}`)));
  const isPublicFunction = ([member, { value, enumerable }]) =>
    enumerable && typeof value === 'function' && member[0] !== '_';
  return members.filter(isPublicFunction).map(([member]) => member);
}

export const nodeFacts = (modules = PORTED) =>
  asDefinitions({
    HTTP_CONSTANTS: { METHODS, STATUS_CODES },
    NODE_FUNCTIONS: Object.fromEntries(modules.map((name) => [name, functionsOf(name)])),
  });

export const moduleFacts = () =>
  asDefinitions({
    NODE_MODULES: builtinModules.filter((name) => !/^(_|node:)/.test(name)),
    V1_PATHS: readdirSync('node_modules/sdk-v1/dist/esm', { recursive: true })
      .filter((path) => path.endsWith('.js') && !path.startsWith('examples'))
      .sort(),
  });
