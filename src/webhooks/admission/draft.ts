// The copy that a mutating hook edits, and the patch of its edits. Both run for each review, so they are kept cheap.
import { getOwn, isJsonObject, type Json, type JsonObject, setOwn } from '../../core/json/data.js';
import { toJson } from '../../core/json/to-json.js';
import { MAX_NESTING, TOO_DEEP } from '../../core/limits.js';
import { jsonPatchBetween } from '../../patch/create-json-patch.js';
import type { JsonPatchOperation } from '../../patch/json-patch.js';
import { Refusal } from '../review.js';

/** Copies parsed JSON, several times as fast as `structuredClone` or a second parse. */
export function draftOf(data: Json, depth: number = 0): Json {
  if (typeof data !== 'object' || data === null) return data;
  if (depth >= MAX_NESTING) throw new Refusal(400, `the object is ${TOO_DEEP}`);
  if (Array.isArray(data)) return data.map((item) => draftOf(item, depth + 1));
  const copy = { ...data };
  for (const key in copy) {
    const value = copy[key];
    if (typeof value === 'object' && value !== null) copy[key] = draftOf(value, depth + 1);
  }
  return copy;
}

/** The patch that turns an object into its edited draft. A value that JSON cannot hold is an error that names its path. */
export function patchOf(original: Json, draft: unknown): JsonPatchOperation[] {
  let edited;
  try {
    edited = sharingUnchanged(original, draft);
  } catch {
    // Only a walk from the root knows the whole path of the value at fault.
    edited = toJson(draft);
  }
  return jsonPatchBetween(original, edited);
}

/** Gives what `toJson` would for the draft, but each part that is unchanged is the original's own, and is not copied. */
function sharingUnchanged(original: Json | undefined, draft: unknown): Json {
  if (original === draft && original !== undefined) return original;
  if (Array.isArray(original) && Array.isArray(draft)) return sharingItems(original, draft);
  const isPlain = isJsonObject(draft) && Object.getPrototypeOf(draft) === Object.prototype;
  return isPlain && isJsonObject(original) ? sharingFields(original, draft) : toJson(draft);
}

function sharingItems(original: Json[], draft: unknown[]): Json[] {
  let edited = draft.length < original.length ? original.slice(0, draft.length) : original;
  for (let index = 0; index < draft.length; index++) {
    const item = sharingUnchanged(original[index], draft[index]);
    if (item === original[index]) continue;
    if (edited === original) edited = [...original];
    edited[index] = item;
  }
  return edited;
}

function sharingFields(original: JsonObject, draft: Record<string, unknown>): JsonObject {
  const keys = Object.keys(original);
  let edited = original;
  let kept = 0;
  for (const key in draft) {
    const value = draft[key];
    if (value === undefined) continue;
    // A draft mostly has its keys in the original's order, which spares the slower test for an own key.
    const before = key === keys[kept] ? original[key] : getOwn(original, key);
    if (before !== undefined) kept++;
    else if (!key.isWellFormed()) return toJson(draft) as JsonObject;
    const after = value === before ? before : sharingUnchanged(before, value);
    if (after === before) continue;
    if (edited === original) edited = { ...original };
    setOwn(edited, key, after);
  }
  if (kept === keys.length) return edited;
  return Object.fromEntries(Object.entries(edited).filter(([key]) => getOwn(draft, key) !== undefined));
}
