// Applies and converts the learner's schemas with the real zod.
import { library } from '../libraries';
import type { Program } from '../program';
import type { Issue } from '../protocol';

export type JsonSchema = Record<string, unknown>;
type Path = readonly (PropertyKey | { key: PropertyKey })[];
type Outcome = { value?: unknown; issues?: readonly { message: string; path?: Path }[] };

export interface Schema {
  '~standard': {
    validate(value: unknown): Outcome | Promise<Outcome>;
    jsonSchema?: Record<'input' | 'output', (options: { target: string }) => JsonSchema>;
  };
  _zod?: { def: { type: string; innerType?: Schema } };
  _def?: { innerType?: Schema; typeName?: string };
  shape?: Record<string, Schema>;
  description?: string;
  isOptional?(): boolean;
}

const emptyShapes = new WeakSet<Schema>();

export const isSchema = (value: unknown): value is Schema =>
  Object(value) === value && '~standard' in (value as object);

/** Accepts a schema, or the bare `{ field: schema }` shape that both generations allow. */
export function toSchema({ generation, zod: major }: Program, given: unknown): Schema | undefined {
  if (given === undefined || isSchema(given)) return given;
  const fields = Object.values(given ?? [null]);
  if (!fields.every(isSchema)) {
    throw new TypeError(
      generation === 'v1'
        ? 'inputSchema must be a Zod schema or raw shape, received an unrecognized object'
        : 'inputSchema/outputSchema/argsSchema must be a Standard Schema (e.g. z.object({...})) or a raw Zod shape ({ field: z.string() }).',
    );
  }
  const zod3Fields = fields.filter((field) => !field._zod).length;
  if (generation === 'v2' && zod3Fields > 0) {
    throw new TypeError(
      'Raw-shape inputSchema/outputSchema/argsSchema fields must be Zod v4 schemas. Got a Zod v3 field schema.',
    );
  }
  if (zod3Fields > 0 && zod3Fields < fields.length) throw new Error('Mixed Zod versions detected in object shape.');
  if (generation === 'v2') return library('zod4').z.object(given as never) as unknown as Schema;
  const zod = zod3Fields === fields.length ? library('zod3').zod : zod4For(major);
  const schema = (zod.object as unknown as (shape: unknown) => Schema)(given);
  if (fields.length === 0) emptyShapes.add(schema);
  return schema;
}

/** SDK v1 uses the zod 4 that is installed, or else the early one inside zod 3.25. */
const zod4For = (major: Program['zod']) => (major === 4 ? library('zod4') : library('sdk1').zod4);

export async function applySchema(schema: Schema, value: unknown): Promise<{ value?: unknown; issues?: Issue[] }> {
  const outcome = await schema['~standard'].validate(value);
  if (!outcome.issues?.length) return { value: outcome.value };
  const segment = (part: Path[number]) => {
    const key = typeof part === 'object' ? part.key : part;
    return typeof key === 'number' ? key : String(key);
  };
  return {
    issues: outcome.issues.map(({ message, path = [] }) => ({ message: String(message), path: path.map(segment) })),
  };
}

export function toJsonSchema(program: Program, schema: Schema, io: 'input' | 'output'): JsonSchema | undefined {
  return program.generation === 'v1' ? convertForV1(program, schema, io) : convertForV2(schema, io);
}

function convertForV1({ zod }: Program, schema: Schema, io: 'input' | 'output'): JsonSchema | undefined {
  // v1 advertises object schemas only: a refined object is enforced, yet listed as taking nothing.
  if (!schema.shape) return undefined;
  if (schema._zod)
    return (zod4For(zod).toJSONSchema as (...args: unknown[]) => unknown)(schema, {
      target: 'draft-7',
      io,
    }) as JsonSchema;
  // It turns an empty shape into a zod 4 object, whichever zod the file uses.
  if (emptyShapes.has(schema))
    return { $schema: 'http://json-schema.org/draft-07/schema#', type: 'object', properties: {} };
  return library('zod3').zodToJsonSchema(schema as never, { strictUnions: true, pipeStrategy: io });
}

function convertForV2(schema: Schema, io: 'input' | 'output'): JsonSchema {
  const json = schema['~standard'].jsonSchema?.[io]({ target: 'draft-2020-12' });
  if (!json) {
    throw new Error(
      'Schema appears to be from zod 3, which the SDK cannot convert to JSON Schema. Upgrade to zod >=4.2.0, or wrap your JSON Schema with fromJsonSchema().',
    );
  }
  if (io === 'output') return json.type === undefined && describesObject(json) ? { type: 'object', ...json } : json;
  if (json.type === undefined || json.type === 'object') return { type: 'object', ...json };
  throw new Error(
    `MCP tool and prompt schemas must describe objects (got type: ${JSON.stringify(json.type)}). Wrap your schema in z.object({...}) or equivalent.`,
  );
}

function describesObject(json: JsonSchema): boolean {
  if (json.type === 'object') return true;
  if (['properties', 'patternProperties', 'additionalProperties', 'required'].some((key) => key in json)) return true;
  const members = json.oneOf ?? json.anyOf ?? json.allOf;
  return Array.isArray(members) && members.length > 0 && members.every(describesObject);
}

export type Completer = (value: string, context?: unknown) => unknown[] | Promise<unknown[]>;

export function completerOf(field: Schema | undefined, insideOptional: boolean): Completer | undefined {
  const optional = field?._zod?.def.type === 'optional' || field?._def?.typeName === 'ZodOptional';
  const inner = optional && insideOptional ? (field?._zod?.def ?? field?._def)?.innerType : field;
  return (inner as Record<symbol, { complete: Completer }> | undefined)?.[Symbol.for('mcp.completable')]?.complete;
}
