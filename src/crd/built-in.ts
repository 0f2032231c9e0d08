// Embeds Kubernetes' own types in a CRD. This file loads the built-in schemas, so it has an entry of its own.
import { KeelsonError } from '../core/errors.js';
import { parseFieldPath } from '../core/json/field-path.js';
import { checkKind, type Kind } from '../core/kind.js';
import { builtInSchemaNamed, builtInSchemaOf } from '../schema/built-in.js';
import { type OpenApiSchema, referenceOf } from '../schema/open-api.js';
import type { Embedded } from './options.js';
import { schemaAt } from './schema-path.js';
import { anything, pick, PRESERVE } from './structural/keywords.js';

const QUANTITY = String.raw`^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$`;

/** Enums are left out, since a newer server may have more values. Defaults are left to the object that is made from the field. */
const KEPT = /^(?:type|format|required|x-kubernetes-(?:list-type|list-map-keys|map-type))$/;

/** The type at a path such as `spec.containers[].resources`. */
export type TypeAt<Value, Path extends string> = Path extends ''
  ? Value
  : Path extends `${infer Step}.${infer Rest}`
    ? TypeAt<TypeAtStep<Value, Step>, Rest>
    : TypeAtStep<Value, Path>;

type TypeAtStep<Value, Step extends string> = Step extends `${infer Name}[]`
  ? Each<TypeAtStep<Value, Name>>
  : Step extends keyof Value
    ? NonNullable<Value[Step]>
    : never;

type Each<Value> = NonNullable<Value extends readonly (infer Item)[] ? Item : Value[keyof Value]>;

/**
 * The type and the schema of a field of a built-in kind, or with no path of the whole kind, for the `embed` option.
 *
 * @example
 * fields: { 'spec.template': { embed: fieldOf(Deployment, 'spec.template') } }
 */
export function fieldOf<Input, Path extends string = ''>(
  kind: Kind<unknown, Input>,
  path?: Path,
): Embedded<TypeAt<Input, Path>> {
  const whole = builtInSchemaOf(checkKind(kind));
  if (whole === undefined) throw new KeelsonError(`${kind.kind} in ${kind.apiVersion} is not a built-in kind`);
  const schema = schemaAt(inlined(whole, []), parseFieldPath(path ?? ''));
  if (typeof schema === 'string') throw new KeelsonError(`cannot embed ${path} of ${kind.kind}: ${schema}`);
  return { schema };
}

/** `outer` names the schemas that are being inlined around this one. */
function inlined(given: OpenApiSchema, outer: readonly string[]): OpenApiSchema {
  const name = referenceOf(given);
  const own = pick(given, (keyword) => KEPT.test(keyword)) as OpenApiSchema;
  if (name?.endsWith('.Quantity')) return { 'x-kubernetes-int-or-string': true, pattern: QUANTITY };
  if (name?.endsWith('.IntOrString')) return { 'x-kubernetes-int-or-string': true };
  if (name !== undefined)
    return outer.includes(name) ? anything() : { ...inlined(builtInSchemaNamed(name)!, [...outer, name]), ...own };

  const { type, properties, additionalProperties, items } = given;
  if (type === undefined) return anything();
  if (items !== undefined) return listOf(own, items, outer);
  if (typeof additionalProperties === 'object')
    return { ...own, additionalProperties: inlined(additionalProperties, outer) };
  if (properties === undefined) return type === 'object' ? { ...own, [PRESERVE]: true } : own;
  const fields = Object.entries(properties).map(([field, schema]) => [field, inlined(schema, outer)] as const);
  return { ...own, properties: Object.fromEntries(fields) };
}

/** In a CRD, a list's key must be required or have a default, and a set's items must be scalars or atomic. */
function listOf(list: OpenApiSchema, givenItems: OpenApiSchema, outer: readonly string[]): OpenApiSchema {
  const items = inlined(givenItems, outer);
  const original = builtInSchemaNamed(referenceOf(givenItems) ?? '') ?? givenItems;
  const optionalKeys = (list['x-kubernetes-list-map-keys'] ?? []).filter((key) => !items.required?.includes(key));
  const defaults = optionalKeys.map((key) => original.properties?.[key]?.default);
  if (defaults.includes(undefined) || (list['x-kubernetes-list-type'] === 'set' && items.type === 'object'))
    return { type: 'array', items };
  for (const [index, key] of optionalKeys.entries()) items.properties![key]!.default = defaults[index]!;
  return { ...list, items };
}
