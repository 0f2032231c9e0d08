import { type Json, jsonEqual } from '../../core/json/data.js';
import type { Loss } from '../problems.js';

/** The keyword under which a library's hooks note what its JSON Schema leaves out. */
export const LOSSES = 'x-keelson-losses';

/** Marks a default that the library returns as it is, without the defaults of the fields inside it. */
export const VERBATIM_DEFAULT = 'x-keelson-verbatim-default';

/** Marks a JSON Schema that a library's hook has seen before. */
export const IS_BEGUN = 'x-keelson-begun';

/** The two keywords of metadata that hold CEL rules. */
export const RULE_KEYWORDS: readonly string[] = ['rules', 'x-kubernetes-validations'];

/** A JSON Schema of draft 2020-12, as a library gives it. */
export interface JsonSchema {
  [keyword: string]: unknown;
  $ref?: string;
  type?: string | string[];
  const?: Json;
  enum?: Json[];
  default?: Json;
  format?: string;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  items?: JsonSchema | boolean;
  prefixItems?: JsonSchema[];
  properties?: Record<string, JsonSchema | boolean>;
  additionalProperties?: JsonSchema | boolean;
  propertyNames?: JsonSchema;
  required?: string[];
  allOf?: JsonSchema[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  not?: JsonSchema;
  [LOSSES]?: Loss[];
}

/** Notes losses on a schema, in place. */
export function markLosses(schema: JsonSchema, losses: readonly Loss[]): JsonSchema {
  if (losses.length > 0) schema[LOSSES] = [...(schema[LOSSES] ?? []), ...losses];
  return schema;
}

/** The branches of a union, with those of the bare unions inside it. */
export function branchesOf(json: JsonSchema, junctor: 'anyOf' | 'oneOf'): JsonSchema[] {
  return json[junctor]!.flatMap((branch) => {
    const keywords = Object.keys(branch)
      .filter((keyword) => keyword !== IS_BEGUN)
      .join();
    if (keywords === junctor) return branchesOf(branch, junctor);
    return /^(?:type|enum|type,enum|enum,type)$/.test(keywords) ? splitByType(branch) : [branch];
  });
}

/** A schema that allows what both do. */
export function conjoin(one: JsonSchema, other: JsonSchema): JsonSchema {
  const clashes = Object.keys(one).some(
    (keyword) => keyword in other && !jsonEqual(one[keyword] as Json, other[keyword] as Json),
  );
  return clashes ? { allOf: [one, other] } : { ...one, ...other };
}

/** One schema for each type that a schema allows, with a `const` as an `enum`. */
export function splitByType({ const: constant, ...json }: JsonSchema): JsonSchema[] {
  const choices = constant === undefined ? json.enum : [constant];
  const types = json.type === undefined ? undefined : [json.type].flat();
  if (choices === undefined) return types?.map((type) => ({ ...json, type })) ?? [json];
  const typeOf = (value: Json): string => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
  const fits = (value: Json, type: string): boolean =>
    type === 'integer' ? Number.isInteger(value) : typeOf(value) === type;
  return (types ?? [...new Set(choices.map(typeOf))])
    .map((type) => ({ ...json, type, enum: choices.filter((choice) => fits(choice, type)) }))
    .filter((each) => each.enum.length > 0);
}

/** Recognises the recursive union by which libraries say "any JSON value", such as `z.json()`. */
export function isAnyJson({ anyOf = [] }: JsonSchema, $ref: string): boolean {
  const expected: Json[] = [
    ...['string', 'number', 'boolean', 'null'].map((type) => ({ type })),
    { type: 'array', items: { $ref } },
    { type: 'object', propertyNames: { type: 'string' }, additionalProperties: { $ref } },
  ];
  return expected.every((one) => anyOf.some((branch) => jsonEqual(one, branch as Json)));
}
