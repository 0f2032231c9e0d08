import { getOwn, isJsonObject, type Json, type JsonObject, setOwn } from '../core/json/data.js';
import type { KubeObject, ManagedFieldsEntry } from '../core/object.js';

/** The `managedFields` entries about the object itself, and not about a subresource. */
export function managersOf({ metadata }: KubeObject): ManagedFieldsEntry[] {
  return (metadata.managedFields ?? []).filter(({ subresource }) => !subresource);
}

/** What a manager set by server-side apply. */
export function appliedBy(object: KubeObject, manager: string): ManagedFieldsEntry | undefined {
  return managersOf(object).find((entry) => entry.manager === manager && entry.operation === 'Apply');
}

/** What an entry owns at a path, or `undefined` if it owns nothing there. */
export function ownedAt(entry: ManagedFieldsEntry | undefined, path: readonly string[]): JsonObject | undefined {
  let fields = entry?.fieldsV1 as Json | undefined;
  for (const name of path) fields = isJsonObject(fields) ? getOwn(fields, `f:${name}`) : undefined;
  return isJsonObject(fields) ? fields : undefined;
}

/** Merges two `fieldsV1` sets. An owned field is `{}`, or has a `.` key if some of its children are owned too. */
export function unionOfFields(a: JsonObject, b: JsonObject): JsonObject {
  const union = { ...a };
  for (const [key, theirs] of Object.entries(b) as [string, JsonObject][]) {
    const ours = getOwn(a, key) as JsonObject | undefined;
    const isOneALeaf = ours !== undefined && isLeaf(ours) !== isLeaf(theirs);
    setOwn(union, key, { ...(isOneALeaf ? { '.': {} } : {}), ...unionOfFields(ours ?? {}, theirs) });
  }
  return union;
}

/** The members of the `fieldsV1` set `a` that `b` lacks. */
export function differenceOfFields(a: JsonObject, b: JsonObject): JsonObject {
  const difference: JsonObject = {};
  for (const [key, ours] of Object.entries(a) as [string, JsonObject][]) {
    const theirs = getOwn(b, key) as JsonObject | undefined;
    const rest = theirs && key !== '.' ? differenceOfFields(spelledOut(ours), spelledOut(theirs)) : undefined;
    if (theirs === undefined) setOwn(difference, key, ours);
    else if (rest !== undefined && !isLeaf(rest)) setOwn(difference, key, Object.keys(rest).join() === '.' ? {} : rest);
  }
  return difference;
}

/** The scalars and atomic values of an object that a `fieldsV1` set holds, in the set's order. */
export function valuesAt(value: Json | undefined, fields: JsonObject): Json[] {
  return (Object.entries(fields) as [string, JsonObject][]).flatMap(([step, inner]) => {
    if (step.startsWith('f:')) {
      const child = isJsonObject(value) ? getOwn(value, step.slice(2)) : undefined;
      // A mapping with no members below it may be one that others fill, such as `resources: {}`.
      return isLeaf(inner) ? [isJsonObject(child) ? {} : (child ?? null)] : valuesAt(child, inner);
    }
    if (!step.startsWith('k:') || !Array.isArray(value)) return [];
    const key = Object.entries(JSON.parse(step.slice(2)) as JsonObject);
    const isItem = (item: Json): boolean => isJsonObject(item) && key.every(([name, part]) => item[name] === part);
    return valuesAt(value.find(isItem), inner);
  });
}

const spelledOut = (fields: JsonObject): JsonObject => (isLeaf(fields) ? { '.': {} } : fields);

function isLeaf(fields: JsonObject): boolean {
  return Object.keys(fields).length === 0;
}
