// Values that take the place of absent fields, as zero values do in Go.
import { getOwn, isJsonObject, type Json, type JsonObject, setOwn } from '../../core/json/data.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { RESOURCE_FIELDS, schemaOfField } from '../../schema/structural.js';
import { isPromised } from '../absent-fields.js';

/** The two sets of stand-ins. They differ wherever the schema allows, so what a hook makes of them differs too. */
export type StandIns = 'empty' | 'other';

/** A hook may parse a string of these formats, which would throw for an empty one. */
const BY_FORMAT: Readonly<Record<string, Record<StandIns, string>>> = {
  uri: { empty: 'http://a.invalid/', other: 'https://b.invalid:1/b?b#b' },
  date: { empty: '1970-01-01', other: '1971-02-02' },
  'date-time': { empty: '1970-01-01T00:00:00Z', other: '1971-02-02T01:01:01Z' },
};

/** A copy of an object with stand-ins for its absent fields. With `isBlank`, they replace its scalars too. */
export function filled(object: JsonObject, root: OpenApiSchema, set: StandIns, isBlank: boolean = false): JsonObject {
  const copy = (value: Json, schema: OpenApiSchema): Json => {
    if (Array.isArray(value)) return value.map((item) => copy(item, schema.items ?? {}));
    if (!isJsonObject(value)) return isBlank ? standIn({ type: typeof value, ...schema }, set) : value;
    const fields: JsonObject = {};
    for (const [name, part] of Object.entries(value)) {
      const isFixed = value === object && RESOURCE_FIELDS.includes(name);
      setOwn(fields, name, isFixed ? structuredClone(part) : copy(part, schemaOfField(schema, name) ?? {}));
    }
    for (const [name, field] of Object.entries(schema.properties ?? {}))
      if (!Object.hasOwn(value, name) && isPromised(schema, name)) setOwn(fields, name, standIn(field, set));
    return fields;
  };
  return copy(object, root) as JsonObject;
}

function standIn(schema: OpenApiSchema, set: StandIns): Json {
  if (set === 'empty' && schema.default !== undefined) return structuredClone(schema.default);
  if (schema.type === 'object') return mappingFor(schema, set);
  if (schema.type === 'array') {
    const length = Number(schema.minItems ?? 0) + (set === 'empty' ? 0 : 1);
    return Array.from({ length }, () => standIn(schema.items ?? {}, set));
  }
  const choices = scalarsFor(schema);
  const empty = schema.default ?? choices[0]!;
  return set === 'empty' ? empty : (choices.find((choice) => choice !== empty) ?? empty);
}

function mappingFor(schema: OpenApiSchema, set: StandIns): JsonObject {
  const { properties = {}, additionalProperties: entry } = schema;
  const fields = Object.entries(properties).filter(([name]) => set === 'other' || isPromised(schema, name));
  if (set === 'other' && fields.length === 0) fields.push(['other', typeof entry === 'object' ? entry : {}]);
  return Object.fromEntries(fields.map(([name, field]) => [name, standIn(field, set)]));
}

function scalarsFor({ type, format = '', enum: choices }: OpenApiSchema): readonly Json[] {
  if (choices !== undefined) return choices as Json[];
  if (type === 'boolean') return [false, true];
  if (type === 'integer' || type === 'number') return [0, 1];
  return Object.values(getOwn(BY_FORMAT, format) ?? ['', '1']);
}
