// Paths that name a field in every object of a kind, such as `spec.ports[].name`.
import { getOwn } from '../core/json/data.js';
import { type FieldPath, formatFieldPath } from '../core/json/field-path.js';
import { didYouMean } from '../core/suggest.js';
import type { OpenApiSchema } from '../schema/open-api.js';
import type { SchemaNode } from '../schema/schema-node.js';

export type SchemaPath = readonly string[];

/** The step to each item of a list, or each value of a map. It is written as `[]`. */
export const EACH: string = '';

export function isWithin(path: FieldPath, outer: FieldPath): boolean {
  return outer.every((step, index) => step === path[index]);
}

export function schemaAtStep(
  { properties, items, additionalProperties }: OpenApiSchema,
  step: string,
): OpenApiSchema | undefined {
  if (step !== EACH) return getOwn(properties, step);
  return items ?? (typeof additionalProperties === 'object' ? additionalProperties : undefined);
}

/** The schema at a path, or a sentence that says where the path goes wrong. */
export function schemaAt(root: OpenApiSchema, path: SchemaPath): OpenApiSchema | string {
  let schema = root;
  for (const [depth, step] of path.entries()) {
    const inner = schemaAtStep(schema, step);
    if (inner === undefined) return describeMissing(schema, path.slice(0, depth), step);
    schema = inner;
  }
  return schema;
}

function describeMissing(schema: OpenApiSchema, path: SchemaPath, step: string): string {
  const holder = formatFieldPath(path) || 'the object';
  if (step === EACH) return `${holder} is neither a list nor a map`;
  if (schemaAtStep(schema, EACH) !== undefined) return `${holder} is a list or a map, whose parts are ${holder}[]`;
  return `${holder} has no field "${step}"${didYouMean(step, Object.keys(schema.properties ?? {}))}`;
}

/** The path of the field that holds a part of one value, as far as the schema describes that part. */
export function schemaPathOf(schema: OpenApiSchema, [key, ...rest]: FieldPath): SchemaPath {
  if (key === undefined) return [];
  const step = getOwn(schema.properties, String(key)) === undefined ? EACH : String(key);
  const inner = schemaAtStep(schema, step);
  return inner === undefined ? [] : [step, ...schemaPathOf(inner, rest)];
}

export function pathOfNode({ parent, keyword, key }: SchemaNode): SchemaPath {
  if (parent === undefined) return [];
  const own =
    keyword === 'properties' ? [String(key)] : keyword === 'items' || keyword === 'additionalProperties' ? [EACH] : [];
  return [...pathOfNode(parent), ...own];
}
