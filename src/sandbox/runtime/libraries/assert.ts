export { default as assert } from 'assert';
