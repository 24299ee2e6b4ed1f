export { createConsole } from '../node/console';
export * as inspection from 'node-inspect-extracted';
