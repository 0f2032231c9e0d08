import { getOwn, isJsonObject, type Json, jsonEqual, type JsonObject } from '../core/json/data.js';
import { toJson } from '../core/json/to-json.js';
import { alignLists, type IndexPair } from './align-lists.js';
import { type JsonPatchOperation, jsonPointer } from './json-patch.js';

/**
 * Makes the JSON patch (RFC 6902) that turns `before` into `after`. It names only what differs: an item that is added
 * to a list, or removed from one, is one operation, and an edited item is patched in place.
 *
 * @example
 * createJsonPatch({ ports: [80] }, { ports: [80, 443] }); // [{ op: 'add', path: '/ports/1', value: 443 }]
 */
export function createJsonPatch(before: unknown, after: unknown): JsonPatchOperation[] {
  return jsonPatchBetween(toJson(before), toJson(after));
}

/** `createJsonPatch` for plain data. A part that both values share is passed over unread. */
export function jsonPatchBetween(before: Json, after: Json): JsonPatchOperation[] {
  const patch: JsonPatchOperation[] = [];
  compare(before, after, '', patch);
  return patch;
}

function compare(before: Json | undefined, after: Json | undefined, path: string, patch: JsonPatchOperation[]): void {
  if (before === undefined) patch.push({ op: 'add', path, value: after });
  else if (after === undefined) patch.push({ op: 'remove', path });
  else if (isJsonObject(before) && isJsonObject(after)) compareFields(before, after, path, patch);
  else if (Array.isArray(before) && Array.isArray(after)) compareItems(before, after, path, patch);
  else if (!jsonEqual(before, after)) patch.push({ op: 'replace', path, value: after });
}

function compareFields(before: JsonObject, after: JsonObject, path: string, patch: JsonPatchOperation[]): void {
  for (const key of Object.keys(before)) {
    const newer = getOwn(after, key);
    if (before[key] !== newer) compare(before[key], newer, path + jsonPointer(key), patch);
  }
  for (const key of Object.keys(after))
    if (!Object.hasOwn(before, key)) compare(undefined, after[key], path + jsonPointer(key), patch);
}

function compareItems(before: Json[], after: Json[], path: string, patch: JsonPatchOperation[]): void {
  // Most edits touch one place, so the equal items at both ends are set aside before the costlier alignment.
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && jsonEqual(before[head], after[head])) head++;
  while (head + tail < shorter && jsonEqual(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const [older, newer] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const needsAlignment = older.length * newer.length > 1;
  const pairs = (needsAlignment ? alignLists(older, newer) : undefined) ?? byPosition(older, newer);

  // Each operation sees the list as the earlier ones have left it.
  let index = head;
  for (const [from, to] of pairs) {
    const [item, newItem] = [from === undefined ? undefined : older[from], to === undefined ? undefined : newer[to]];
    if (item !== newItem) compare(item, newItem, `${path}/${index}`, patch);
    if (to !== undefined) index++;
  }
}

function byPosition(older: Json[], newer: Json[]): IndexPair[] {
  return (older.length > newer.length ? older : newer).map((_, index) => [
    index < older.length ? index : undefined,
    index < newer.length ? index : undefined,
  ]);
}
