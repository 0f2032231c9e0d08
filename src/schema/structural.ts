// How a CRD's structural schema changes a custom object on its way into the API server: pruning and defaulting.
// The schema must be one that the server accepts, decoded so that no keyword is null.
import { getOwn, isJsonObject, type Json, type JsonObject, setOwn } from '../core/json/data.js';
import type { FieldPath } from '../core/json/field-path.js';
import { MAX_DEFAULTED_NODES, MAX_NESTING } from '../core/limits.js';
import type { OpenApiSchema } from './open-api.js';

/** The fields that every resource has, whatever its schema says. */
export const RESOURCE_FIELDS: readonly string[] = ['apiVersion', 'kind', 'metadata'];

/** A field that pruning has removed. */
export interface UnknownField {
  path: FieldPath;
  value: Json;
  knownFields: string[];
}

/** The schema of a mapping's field or entry, if it has one. */
export function schemaOfField(
  { properties, additionalProperties }: OpenApiSchema,
  name: string,
): OpenApiSchema | undefined {
  return getOwn(properties, name) ?? (typeof additionalProperties === 'object' ? additionalProperties : undefined);
}

/**
 * Copies a value without the fields that its schema lacks, and without each null field that is not `nullable` and has no
 * default. `isResource` is true for a whole object.
 */
export function prune(
  value: Json,
  schema: OpenApiSchema,
  isResource: boolean,
): { pruned: Json; unknownFields: UnknownField[] } {
  const unknownFields: UnknownField[] = [];
  const copy = (held: Json, own: OpenApiSchema, path: FieldPath, isInOpenList = false): Json => {
    if (typeof held !== 'object' || held === null) return held;
    // The items of a list that preserves unknown fields preserve them too.
    const isOpen = isInOpenList || own['x-kubernetes-preserve-unknown-fields'] === true;
    if (Array.isArray(held)) return held.map((item, index) => copy(item, own.items ?? {}, [...path, index], isOpen));

    const hasResourceFields = own['x-kubernetes-embedded-resource'] === true || (isResource && path.length === 0);
    const kept: JsonObject = {};
    let knownFields: string[] | undefined;
    for (const [name, part] of Object.entries(held)) {
      // `additionalProperties: true` keeps every entry, but none of the fields inside an entry.
      const field = schemaOfField(own, name) ?? (own.additionalProperties === undefined ? undefined : {});
      if ((hasResourceFields && RESOURCE_FIELDS.includes(name)) || (isOpen && field === undefined)) {
        setOwn(kept, name, typeof part === 'object' ? structuredClone(part) : part);
      } else if (field === undefined) {
        knownFields ??= Object.keys(own.properties ?? {});
        unknownFields.push({ path: [...path, name], value: part, knownFields });
      } else if (part !== null || keepsNull(schemaOfField(own, name))) {
        setOwn(kept, name, copy(part, field, [...path, name]));
      }
    }
    return kept;
  };
  return { pruned: copy(value, schema, []), unknownFields };
}

function keepsNull(field: OpenApiSchema | undefined): boolean {
  return field === undefined || field.nullable === true || field.default !== undefined;
}

/**
 * Fills in defaults, in place, for absent fields and for nulls that are not `nullable`. Defaults inside defaults
 * can multiply without end, so the result is `false` if they were stopped at a limit.
 */
export function applyDefaults(value: Json, schema: OpenApiSchema): boolean {
  let budget = MAX_DEFAULTED_NODES;
  const copyOf = (fallback: Json): Json => {
    budget--;
    if (Array.isArray(fallback)) return fallback.map(copyOf);
    if (!isJsonObject(fallback)) return fallback;
    return Object.fromEntries(Object.entries(fallback).map(([name, part]) => [name, copyOf(part)]));
  };
  const fill = (held: Json, own: OpenApiSchema, depth: number): boolean => {
    if (budget < 0 || depth > MAX_NESTING) return false;
    if (Array.isArray(held)) {
      const { items = {} } = own;
      return held.every((item, index) => {
        if (item === null && !items.nullable && items.default !== undefined) held[index] = copyOf(items.default);
        return fill(held[index]!, items, depth + 1);
      });
    }
    if (!isJsonObject(held)) return true;
    for (const [name, fallback] of defaultsOf(own))
      if (!Object.hasOwn(held, name)) setOwn(held, name, copyOf(fallback));
    return Object.keys(held).every((name) => {
      const field = schemaOfField(own, name);
      if (field === undefined) return true;
      if (held[name] === null && !field.nullable && field.default !== undefined)
        setOwn(held, name, copyOf(field.default));
      return fill(held[name]!, field, depth + 1);
    });
  };
  return fill(value, schema, 0);
}

const knownDefaults = new WeakMap<OpenApiSchema, [name: string, value: Json][]>();

function defaultsOf(schema: OpenApiSchema): [name: string, value: Json][] {
  let defaults = knownDefaults.get(schema);
  if (defaults === undefined) {
    defaults = Object.entries(schema.properties ?? {}).flatMap(([name, field]): [string, Json][] =>
      field.default === undefined ? [] : [[name, field.default]],
    );
    knownDefaults.set(schema, defaults);
  }
  return defaults;
}

/** Calls `visit` on a value and on each of its parts that has a schema, parents first. `visit` must not keep `path`. */
export function visitParts(
  value: Json,
  schema: OpenApiSchema,
  visit: (part: Json, schema: OpenApiSchema, path: FieldPath) => void,
  path: (string | number)[] = [],
): void {
  visit(value, schema, path);
  if (typeof value !== 'object' || value === null) return;
  for (const [step, part] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const own = typeof step === 'number' ? schema.items : schemaOfField(schema, step);
    if (own === undefined) continue;
    path.push(step);
    visitParts(part, own, visit, path);
    path.pop();
  }
}
