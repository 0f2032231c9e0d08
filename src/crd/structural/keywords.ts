// A structural schema keeps shape and values apart: under `anyOf`, `oneOf`, `allOf` and `not` it may only restrict values.
import { type Json, jsonEqual } from '../../core/json/data.js';
import type { OpenApiSchema } from '../../schema/open-api.js';

export const PRESERVE = 'x-kubernetes-preserve-unknown-fields';

const VALUE_KEYWORDS = new Set(
  `enum format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems
  required minProperties maxProperties allOf anyOf oneOf not`.split(/\s+/),
);

/** The schema of any value. Without `nullable`, the server would drop a null. */
export function anything(): OpenApiSchema {
  return { [PRESERVE]: true, nullable: true };
}

export function pick<Value>(
  object: Readonly<Record<string, Value>>,
  keeps: (key: string, value: Value) => boolean,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(object).filter(([key, value]) => keeps(key, value)));
}

function mapParts({ properties, items }: OpenApiSchema, change: (part: OpenApiSchema) => OpenApiSchema): OpenApiSchema {
  const changed = Object.entries(properties ?? {}).map(([name, part]) => [name, change(part)] as const);
  return { ...(properties && { properties: Object.fromEntries(changed) }), ...(items && { items: change(items) }) };
}

/** The restrictions that may stand under a junctor. Those on the values of a map may not, and so count as shape. */
export function valuesOf(schema: OpenApiSchema): OpenApiSchema {
  const { properties = {}, items = {} } = mapParts(schema, valuesOf);
  const restricted = pick(properties, (_, part) => !isEmpty(part));
  return {
    ...pick(schema, (keyword) => VALUE_KEYWORDS.has(keyword)),
    ...(!isEmpty(restricted) && { properties: restricted }),
    ...(!isEmpty(items) && { items }),
  };
}

export function shapeOf(schema: OpenApiSchema): OpenApiSchema {
  return { ...pick(schema, (keyword) => !VALUE_KEYWORDS.has(keyword)), ...mapParts(schema, shapeOf) };
}

function withoutDescriptions(schema: OpenApiSchema): OpenApiSchema {
  return { ...pick(schema, (keyword) => keyword !== 'description'), ...mapParts(schema, withoutDescriptions) };
}

/** Whether the schemas differ in nothing but their descriptions. */
export function areAlike(schemas: readonly OpenApiSchema[]): boolean {
  const [first, ...others] = schemas.map(withoutDescriptions);
  return others.every((other) => jsonEqual(first as Json, other as Json));
}

export function isEmpty(object: object): boolean {
  return Object.keys(object).length === 0;
}

/** Adds restrictions to a schema, beside its own keywords if it has none of theirs. */
export function restricted(schema: OpenApiSchema, values: OpenApiSchema): OpenApiSchema {
  const clashes = Object.keys(values).some((keyword) => keyword in schema);
  return clashes ? { ...schema, allOf: [...(schema.allOf ?? []), values] } : { ...schema, ...values };
}
