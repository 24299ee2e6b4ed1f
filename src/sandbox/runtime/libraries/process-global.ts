// Some ports use `process` without importing it.
export * as process from './process-shim';
