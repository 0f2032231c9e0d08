// The server names no field when it cannot decode a value into a Go type, as in "unrecognized type: int32". This finds it.
import { getOwn, isJsonObject, type Json } from '../core/json/data.js';
import type { FieldPath } from '../core/json/field-path.js';
import { dereference, type OpenApiSchema, referenceOf, type SchemaLookup } from './open-api.js';

/** The pattern that the server quotes when it refuses a quantity. */
const BASE64 = /^[A-Za-z\d+/\r\n]*={0,2}\s*$/;
const QUANTITY = /^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$/;

const HAS_TYPE = new Map<string | undefined, (value: Json) => boolean>([
  ['string', (value) => typeof value === 'string'],
  ['boolean', (value) => typeof value === 'boolean'],
  ['integer', (value) => typeof value === 'bigint' || Number.isInteger(value)],
  ['number', (value) => typeof value === 'bigint' || typeof value === 'number'],
  ['array', Array.isArray],
  ['object', isJsonObject],
]);

/** The paths of the values that have the wrong type for their field, or that should be quantities and are not. */
export function* decodingFaults(
  value: Json,
  field: OpenApiSchema,
  lookUp: SchemaLookup,
  path: FieldPath = [],
): Generator<FieldPath> {
  if (value === null) return;
  const schema = dereference(field, lookUp);
  const isBadQuantity =
    referenceOf(field)?.endsWith('.Quantity') && typeof value === 'string' && !QUANTITY.test(value.trim());
  const isBadBase64 = schema.format === 'byte' && typeof value === 'string' && !BASE64.test(value);
  if (isBadQuantity || isBadBase64 || HAS_TYPE.get(schema.type)?.(value) === false) {
    yield path;
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      yield* decodingFaults(item, schema.items ?? {}, lookUp, [...path, index]);
  } else if (isJsonObject(value)) {
    const others = typeof schema.additionalProperties === 'object' ? schema.additionalProperties : {};
    for (const [key, part] of Object.entries(value))
      yield* decodingFaults(part, getOwn(schema.properties, key) ?? others, lookUp, [...path, key]);
  }
}
