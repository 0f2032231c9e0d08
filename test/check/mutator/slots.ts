// The built-in schemas as the mutator sees them: a tree of places that can hold a value.
import { builtInSchemaNamed, builtInSchemaOf } from '../../../src/schema/built-in.js';
import { dereference, type OpenApiSchema, referenceOf } from '../../../src/schema/open-api.js';
import { UNIONS } from './vocabulary.js';

export interface Slot {
  /** The field with its holder's type, as in `Container.image`. The items of a list or a map have the name of the whole. */
  field: string;
  /** The name of the Go type, such as `Container` or `Quantity`. It is empty for a list, a map or a plain scalar. */
  type: string;
  schema: OpenApiSchema;
}

/** In a route through a schema, this step stands for any item of a list or entry of a map. */
export const ANY_PART = '*';

export const slotOfKind = (object): Slot => ({ field: '', type: object.kind, schema: builtInSchemaOf(object)! });

/** The slot of a struct's field, a list's item or a map's entry. Free-form data has none. */
export function slotBelow({ field, type, schema }: Slot, key: string | number): Slot | undefined {
  const own = schema.properties?.[key];
  const part = (own ?? schema.items ?? schema.additionalProperties) as OpenApiSchema | undefined;
  if (part === undefined) return undefined;
  // The schemas of `JSONSchemaPropsOrArray` and its like are empty, and a CRD nearly always has a schema there.
  const reference = referenceOf(part)?.replace(/(?<=JSONSchemaProps)Or\w+$/, '');
  return {
    field: own ? `${type}.${key}` : field,
    type: reference?.split('.').at(-1) ?? '',
    schema: dereference(reference ? { $ref: reference } : part, builtInSchemaNamed),
  };
}

export const fieldsOf = (slot: Slot) => Object.keys(slot.schema.properties ?? {});
export const hasParts = ({ schema }: Slot) => Boolean(schema.items ?? schema.additionalProperties);

/** The fields of a struct that exclude each other. */
export function unionOf(slot: Slot): string[] {
  const union = UNIONS[slot.type] ?? [];
  return Array.isArray(union) ? union : fieldsOf(slot).filter((name) => union.test(slotBelow(slot, name)!.type));
}

const routesByKind = new Map<OpenApiSchema, string[][][]>();

/** For each field that a kind can hold at any depth, the routes to it. No route passes through a type twice. */
export function routesOf(root: Slot): string[][][] {
  if (routesByKind.has(root.schema)) return routesByKind.get(root.schema)!;
  const routes = new Map<string, string[][]>();
  const walk = (slot: Slot, route: string[], above: OpenApiSchema[]) => {
    if (route.length > 0) routes.set(slot.field, [...(routes.get(slot.field) ?? []), route]);
    if (above.includes(slot.schema)) return;
    for (const step of hasParts(slot) ? [ANY_PART] : fieldsOf(slot))
      walk(slotBelow(slot, step)!, [...route, step], [...above, slot.schema]);
  };
  walk(root, [], []);
  routesByKind.set(root.schema, [...routes.values()]);
  return routesByKind.get(root.schema)!;
}
