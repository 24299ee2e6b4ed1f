// The rest of Node that the page offers.
export { TestRun } from '../node/test/run';
export { url, util } from '../node/util';
export { assert } from '../node/assert';
export { default as path } from 'path';
export { default as querystring } from 'querystring';
