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

/** `createJsonPatch` for a `before` that is plain data. A part that both values share is passed over unread. */
export function jsonPatchBetween(before: Json, after: unknown): JsonPatchOperation[] {
  const patch: JsonPatchOperation[] = [];
  compare(before, after, '', patch);
  return patch;
}

function compare(before: Json, after: unknown, path: string, patch: JsonPatchOperation[]): void {
  if (before === after) return;
  const isPlain = Array.isArray(after) || (isJsonObject(after) && Object.getPrototypeOf(after) === Object.prototype);
  const value = isPlain && !('toJSON' in after) ? after : toJson(after);
  if (isJsonObject(before) && isJsonObject(value)) compareFields(before, value, path, patch);
  else if (Array.isArray(before) && Array.isArray(value)) compareItems(before, value, path, patch);
  else if (!jsonEqual(before, value)) patch.push({ op: 'replace', path, value: toJson(value) });
}

function compareFields(
  before: JsonObject,
  after: Record<string, unknown>,
  path: string,
  patch: JsonPatchOperation[],
): void {
  for (const key of Object.keys(before)) {
    const newer = getOwn(after, key);
    if (newer === undefined) patch.push({ op: 'remove', path: path + jsonPointer(key) });
    else if (newer !== before[key]) compare(before[key]!, newer, path + jsonPointer(key), patch);
  }
  for (const key of Object.keys(after)) {
    if (Object.hasOwn(before, key) || after[key] === undefined) continue;
    // `toJson` checks the key too.
    patch.push({ op: 'add', path: path + jsonPointer(toJson(key) as string), value: toJson(after[key]) });
  }
}

function compareItems(before: Json[], after: unknown[], path: string, patch: JsonPatchOperation[]): void {
  // Most edits touch one place, so the items that both lists share at their ends are set aside before the costlier alignment.
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [older, newer] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const aligned = older.length * newer.length > 1 ? alignLists(older, toJson(newer) as Json[]) : undefined;

  // Each operation sees the list as the earlier ones have left it.
  let index = head;
  for (const [from, to] of aligned ?? byPosition(older, newer)) {
    if (to === undefined) patch.push({ op: 'remove', path: `${path}/${index}` });
    else if (from === undefined) patch.push({ op: 'add', path: `${path}/${index++}`, value: toJson(newer[to]) });
    else compare(older[from]!, newer[to], `${path}/${index++}`, patch);
  }
}

function byPosition(older: unknown[], newer: unknown[]): IndexPair[] {
  return (older.length > newer.length ? older : newer).map((_, index) => [
    index < older.length ? index : undefined,
    index < newer.length ? index : undefined,
  ]);
}
