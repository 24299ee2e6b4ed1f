export * as zod from 'zod-v3/v3';
export { zodToJsonSchema } from 'zod-to-json-schema';
