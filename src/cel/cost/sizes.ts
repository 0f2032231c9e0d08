// How large the server takes a schema's values to be, when it estimates a rule's cost. What the schema does not bound, the size
// of a request does.
import { byteLength } from '../../core/text.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { typeOfSchema } from '../compile/types.js';
import { schemaOfProperty } from '../values/from-json.js';

const REQUEST_BYTES = 3 * 1024 * 1024;

/** What is left of a request inside a pair of quotes or brackets. */
const CONTENT_BYTES = REQUEST_BYTES - 2;

/** The length of the shortest and the longest JSON text of each format for times. */
const TIMES = new Map<string | undefined, { shortest: number; longest: number }>([
  ['date', { shortest: 12, longest: 12 }],
  ['date-time', { shortest: 21, longest: 32 }],
  ['duration', { shortest: 3, longest: 32 }],
]);

const shortestObjects = new WeakMap<OpenApiSchema, number>();

/** The most items of a list, entries of a map or bytes of a string. It is 0 for an object, a number or a boolean. */
export function largestSizeOf(schema: OpenApiSchema, minorVersion: number): number {
  const { type, format, maxLength, maxItems, maxProperties, enum: choices } = schema;
  const bound = (limit: number | bigint | undefined, otherwise: number): number =>
    Math.max(Number(limit ?? otherwise), 0);
  const part = schemaOfParts(schema);
  // `maxLength` counts characters, each of up to four bytes.
  const mostBytes = maxLength === undefined ? undefined : 4 * Number(maxLength);
  if (schema['x-kubernetes-int-or-string']) return bound(minorVersion >= 34 ? mostBytes : undefined, CONTENT_BYTES);
  // A comma follows an item, and an entry also has a key and a colon.
  if (part && type === 'array') return bound(maxItems, Math.floor(CONTENT_BYTES / (shortestTextOf(part) + 1)));
  if (part) return bound(maxProperties, Math.floor(CONTENT_BYTES / (shortestTextOf(part) + 6)));
  if (type !== 'string') return 0;
  if (TIMES.has(format)) return TIMES.get(format)!.longest;
  if (format === 'byte') return bound(maxLength, CONTENT_BYTES);
  const lengths = choices?.map((choice) => (typeof choice === 'string' ? byteLength(choice) : 0));
  return bound(mostBytes, lengths?.length ? lengths.reduce((a, b) => Math.max(a, b)) : CONTENT_BYTES);
}

/** How many values of a schema one request can hold. */
export function mostPerRequest(schema: OpenApiSchema): number {
  return Math.floor(REQUEST_BYTES / (shortestTextOf(schema) + 1));
}

/** The schema of a list's items or a map's values. */
export function schemaOfParts({ type, items, additionalProperties: values }: OpenApiSchema): OpenApiSchema | undefined {
  return type === 'array' ? items : type === 'object' && typeof values === 'object' ? values : undefined;
}

function shortestTextOf(schema: OpenApiSchema): number {
  const { type, format } = schema;
  if (schema['x-kubernetes-int-or-string'] || type === 'integer' || type === 'number') return 1;
  if (type === 'boolean') return 'true'.length;
  if (type === 'string') return TIMES.get(format)?.shortest ?? 2;
  if (type !== 'object') return 2;
  if (!shortestObjects.has(schema)) {
    let length = 2;
    for (const name of new Set(schema.required)) {
      const field = schemaOfProperty(schema, name);
      if (field && field.default === undefined && typeOfSchema(field))
        length += byteLength(name) + shortestTextOf(field) + 4;
    }
    shortestObjects.set(schema, length);
  }
  return shortestObjects.get(schema)!;
}
