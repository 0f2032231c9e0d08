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

function isLeaf(fields: JsonObject): boolean {
  return Object.keys(fields).length === 0;
}
