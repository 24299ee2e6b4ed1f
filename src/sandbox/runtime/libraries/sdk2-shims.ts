// Stands in for the platform file of the SDK's server and client. Under Node it validates with Ajv, so it must here too.
import type { AjvJsonSchemaValidator } from './ajv';

declare function require(name: 'ajv'): { AjvJsonSchemaValidator: typeof AjvJsonSchemaValidator };

export class DefaultJsonSchemaValidator {
  getValidator(schema: Parameters<AjvJsonSchemaValidator['getValidator']>[0]) {
    return new (require('ajv').AjvJsonSchemaValidator)().getValidator(schema);
  }
}

// As under Node, a `fetch` that fails is no sign of CORS.
export const CORS_IS_POSSIBLE = false;

// Each program passes its own streams to the stdio transport.
export const process = {};
