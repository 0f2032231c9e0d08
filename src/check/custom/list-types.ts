// `x-kubernetes-list-type`: the items of a `set`, and the keys of a `map`, must be unique.
import { getOwn, isJsonObject, type Json } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { visitParts } from '../../schema/structural.js';

/** A text that is the same for equal values, whatever the order of their keys. */
export function canonicalText(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(canonicalText).join()}]`;
  if (!isJsonObject(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const entries = Object.entries(value).map(([name, part]) => `${JSON.stringify(name)}:${canonicalText(part)}`);
  return `{${entries.sort().join()}}`;
}

/** What tells an item from the others of its list: its keys in a `map`, and otherwise all of it. */
export function keyOfItem(item: Json, list: OpenApiSchema): string {
  const keys = list['x-kubernetes-list-map-keys'];
  return keys?.length && isJsonObject(item)
    ? keys.map((key) => canonicalText(getOwn(item, key))).join()
    : canonicalText(item);
}

/** Finds each item, anywhere in a value, that repeats an earlier one of its list. */
export function duplicatesIn(value: Json, schema: OpenApiSchema): { path: FieldPath; problem: string }[] {
  const duplicates: { path: FieldPath; problem: string }[] = [];
  visitParts(value, schema, (list, own, path) => {
    const type = own['x-kubernetes-list-type'];
    if (!Array.isArray(list) || (type !== 'set' && type !== 'map')) return;
    const firstIndexes = new Map<string, number>();
    for (const [index, item] of list.entries()) {
      const key = keyOfItem(item, own);
      const first = firstIndexes.get(key);
      if (first === undefined) firstIndexes.set(key, index);
      else duplicates.push({ path: [...path, index], problem: describeDuplicate(own, first) });
    }
  });
  return duplicates;
}

/** Whether any list in a value has a duplicate or, if its type is `map`, an item that can have no key. */
export function breaksListTypes(value: Json, schema: OpenApiSchema): boolean {
  let hasStray = false;
  visitParts(value, schema, (list, own) => {
    if (Array.isArray(list) && own['x-kubernetes-list-type'] === 'map')
      hasStray ||= list.some((item) => item !== null && !isJsonObject(item));
  });
  return hasStray || duplicatesIn(value, schema).length > 0;
}

function describeDuplicate(list: OpenApiSchema, first: number): string {
  const keys = list['x-kubernetes-list-map-keys'];
  return keys?.length
    ? `has the same ${keys.join(' and ')} as item ${first}, and no two items may`
    : `repeats item ${first}, and the list is a set`;
}
