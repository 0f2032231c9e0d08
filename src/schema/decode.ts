// What the API server does when it reads JSON into the Go type of a built-in kind. That is looser than the kind's schema:
// `null` is accepted anywhere, `required` is left to later validation, and a few types read their own text.
import { getOwn, isJsonObject, type Json, type JsonObject, setOwn } from '../core/json/data.js';
import type { FieldPath } from '../core/json/field-path.js';
import { parseQuantityAsServer, type Quantity } from '../core/quantity.js';
import { dereference, type OpenApiSchema, referenceOf, type SchemaLookup } from './open-api.js';

/** JSON as the server holds it: with no null fields, with the schema's defaults, and with its quantities parsed. */
export type Decoded = null | boolean | number | bigint | string | Quantity | Decoded[] | DecodedObject;

export interface DecodedObject {
  [key: string]: Decoded;
}

/**
 * A value that the server cannot read, or a field that it does not know. Either is left out of the result. `type` is the
 * name of the schema that lacks the field.
 */
export type DecodingFault =
  | { path: FieldPath; value: Json; expected: string }
  | { path: FieldPath; value: Json; knownFields: string[]; type?: string | undefined };

/** `read` gives `undefined` for a value that the type refuses. `zero` is what `null` becomes in a list or a map. */
interface ScalarType {
  expected: string;
  read: (value: Json) => Decoded | undefined;
  zero: Json;
}

const RFC_3339 =
  /^(\d{4})-(\d\d)-(\d\d)T(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d([.,]\d+)?(?:Z|[+-](?:[01]\d|2[0-4]):(?:[0-5]\d|60))$/;

const scalar = (expected: string, accepts: (value: Json) => boolean, zero: Json): ScalarType => ({
  expected,
  read: (value) => (accepts(value) ? value : undefined),
  zero,
});

const ANYTHING = scalar('any value', () => true, null);

/** By the name of a Go type, or else by a schema's `format`, or else by its `type`. */
const SCALAR_TYPES = new Map<string | undefined, ScalarType>([
  ['Quantity', { expected: 'a quantity, such as 250m or 1.5Gi', read: readQuantity, zero: 0 }],
  ['Time', scalar('a time, such as 2025-03-01T10:00:00Z', (value) => fractionOfTime(value) !== undefined, null)],
  [
    'MicroTime',
    scalar(
      'a time with six decimals, such as 2025-03-01T10:00:00.000000Z',
      (value) => fractionOfTime(value)?.length === 7,
      null,
    ),
  ],
  ['RawExtension', ANYTHING],
  ['FieldsV1', ANYTHING],
  [
    'int-or-string',
    scalar('a 32-bit integer or a string', (value) => typeof value === 'string' || fitsInteger(value, 32), 0),
  ],
  ['byte', scalar('base64 text', isBytes, '')],
  ['int32', scalar('a 32-bit integer', (value) => fitsInteger(value, 32), 0)],
  ['integer', scalar('a 64-bit integer', (value) => fitsInteger(value, 64), 0)],
  ['number', scalar('a number', (value) => typeof value === 'number' || typeof value === 'bigint', 0)],
  ['string', scalar('a string', (value) => typeof value === 'string', '')],
  ['boolean', scalar('true or false', (value) => typeof value === 'boolean', false)],
  [undefined, ANYTHING],
]);

/** Decodes a value by a built-in schema. The result shares only free-form parts with `value`. */
export function decode(
  value: Json,
  schema: OpenApiSchema,
  lookUp: SchemaLookup,
): { decoded: Decoded | undefined; faults: DecodingFault[] } {
  const decoder = new Decoder(lookUp);
  return { decoded: decoder.value(value, schema), faults: decoder.faults };
}

/** What the decoder needs of a field's schema, once its `$ref` is followed. */
interface GoType {
  name: string | undefined;
  schema: OpenApiSchema;
  scalar: ScalarType | undefined;
  /** For a union of a CRD's schema and something else, such as `JSONSchemaPropsOrBool`: `Bool`, and the schema's type. */
  union: { other: string; schema: OpenApiSchema } | undefined;
  defaults: [field: string, value: Json][];
}

const goTypes = new WeakMap<SchemaLookup, WeakMap<OpenApiSchema, GoType>>();

class Decoder {
  readonly faults: DecodingFault[] = [];
  readonly #path: (string | number)[] = [];
  readonly #lookUp: SchemaLookup;
  readonly #types: WeakMap<OpenApiSchema, GoType>;
  #isStrict = true;

  constructor(lookUp: SchemaLookup) {
    this.#lookUp = lookUp;
    this.#types = goTypes.get(lookUp) ?? new WeakMap();
    goTypes.set(lookUp, this.#types);
  }

  value(value: Json, field: OpenApiSchema): Decoded | undefined {
    const type = this.#typeOf(field);
    if (type.union !== undefined) return this.#union(value, type.union);
    if (type.scalar !== undefined) {
      const { zero, read, expected } = type.scalar;
      return value === null && zero === null ? null : (read(value ?? zero) ?? this.#refuse(value, expected));
    }
    if (type.schema.type === 'array') {
      if (!Array.isArray(value)) return value === null ? [] : this.#refuse(value, 'a list');
      return value.map((item, index) => this.#below(index, item, type.schema.items ?? {}) ?? null);
    }
    return value === null || isJsonObject(value) ? this.#object(value ?? {}, type) : this.#refuse(value, 'a mapping');
  }

  /** The unions of a CRD's schema read their own JSON, and even a strict request does not reach their unknown fields. */
  #union(value: Json, { other, schema }: NonNullable<GoType['union']>): Decoded | undefined {
    if (isJsonObject(value)) {
      const wasStrict = this.#isStrict;
      this.#isStrict = false;
      const decoded = this.value(value, schema);
      this.#isStrict = wasStrict;
      return decoded;
    }
    if (other === 'Bool') return typeof value === 'boolean' ? value : this.#refuse(value, 'a schema, true or false');
    return Array.isArray(value) && value.length > 0 ? value : undefined;
  }

  #object(value: JsonObject, { name: type, schema, defaults }: GoType): DecodedObject {
    const { properties = {}, additionalProperties } = schema;
    const decoded: DecodedObject = {};
    const ofEntries = typeof additionalProperties === 'object' ? additionalProperties : undefined;
    for (const [key, part] of Object.entries(value)) {
      const field = ofEntries ?? getOwn(properties, key);
      if (field === undefined) {
        if (this.#isStrict)
          this.faults.push({ path: [...this.#path, key], value: part, knownFields: Object.keys(properties), type });
      } else if (part !== null || ofEntries !== undefined) {
        const read = this.#below(key, part, field);
        if (read !== undefined) setOwn(decoded, key, read);
      }
    }
    // The schema gives `{}`, `""` or 0 as the default of a field that is no pointer in Go, and so is never absent.
    for (const [key, fallback] of defaults) decoded[key] ??= this.#below(key, fallback, properties[key]!) ?? null;
    return decoded;
  }

  #below(step: string | number, value: Json, field: OpenApiSchema): Decoded | undefined {
    this.#path.push(step);
    const decoded = this.value(value, field);
    this.#path.pop();
    return decoded;
  }

  #refuse(value: Json, expected: string): undefined {
    this.faults.push({ path: [...this.#path], value, expected });
    return undefined;
  }

  #typeOf(field: OpenApiSchema): GoType {
    let type = this.#types.get(field);
    if (type === undefined) {
      const schema = dereference(field, this.#lookUp);
      const name = referenceOf(field);
      const names = [name?.split('.').at(-1) ?? '', schema.format ?? '', schema.type];
      const [, props, other] = /^(.*\.JSONSchemaProps)Or(\w+)$/.exec(referenceOf(field) ?? '') ?? [];
      type = {
        name,
        schema,
        union: props === undefined ? undefined : { other: other!, schema: { $ref: props } },
        scalar: SCALAR_TYPES.get(names.find((each) => SCALAR_TYPES.has(each)) ?? schema.type),
        defaults: Object.entries(schema.properties ?? {}).flatMap(([key, property]): GoType['defaults'] =>
          property.default === undefined ? [] : [[key, property.default]],
        ),
      };
      this.#types.set(field, type);
    }
    return type;
  }
}

/** Whether a value is an integer that a signed Go type of this width can hold. */
export function fitsInteger(value: Json, bits: number): boolean {
  if (typeof value === 'bigint') return BigInt.asIntN(bits, value) === value;
  return typeof value === 'number' && Number.isInteger(value) && -(2 ** (bits - 1)) <= value && value < 2 ** (bits - 1);
}

export function readQuantity(value: Json): Quantity | undefined {
  if (typeof value === 'object' || typeof value === 'boolean') return undefined;
  // The server trims the JSON text without unescaping it, so spaces may surround a quantity, and a tab or line break not.
  if (/[\t-\r]/.test(String(value))) return undefined;
  try {
    return parseQuantityAsServer(String(value));
  } catch {
    return undefined;
  }
}

/** The decimals of a time, with their point, or `undefined` if Go's `time.Parse` would refuse the value. */
function fractionOfTime(value: Json): string | undefined {
  const [, year, month, day, fraction = ''] = (typeof value === 'string' && RFC_3339.exec(value)) || [];
  const date = new Date(0);
  date.setUTCFullYear(Number(year), Number(month) - 1, Number(day));
  return date.getUTCMonth() === Number(month) - 1 ? fraction : undefined;
}

/** Go reads `[]byte` from padded base64, in which it skips line breaks, and also from a list of numbers. */
function isBytes(value: Json): boolean {
  if (Array.isArray(value))
    return value.every((item) => item === null || (fitsInteger(item, 32) && Number(item) >= 0 && Number(item) < 256));
  const text = typeof value === 'string' ? value.replace(/[\r\n]/g, '') : undefined;
  return text !== undefined && text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text);
}
