// Stands in for the SDK's platform file. Under Node it validates with Ajv, so it must here too.
import type { AjvJsonSchemaValidator } from './ajv';

declare function require(name: 'ajv'): { AjvJsonSchemaValidator: typeof AjvJsonSchemaValidator };

export class DefaultJsonSchemaValidator {
  getValidator(schema: Parameters<AjvJsonSchemaValidator['getValidator']>[0]) {
    return new (require('ajv').AjvJsonSchemaValidator)().getValidator(schema);
  }
}

// Each program passes its own streams to the stdio transport.
export const process = {};
