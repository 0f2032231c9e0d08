// A three-way merge that takes one write out of an object, and keeps what was written after it, as `git revert` does.
import { getOwn, isJsonObject, type Json, jsonEqual, type JsonObject, setOwn } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';

/** One value before the write, after the write, and now. */
export interface Versions<Value = Json | undefined> {
  before: Value;
  after: Value;
  current: Value;
}

/** Two `fieldsV1` sets that guide the merge. */
export interface Guides {
  /** The fields of all managers. They show which lists have keys, so the merge needs no schema. */
  layout: JsonObject | undefined;
  /** The fields that other managers have come to own since before the write. They stay, even if their values are the write's. */
  claims: JsonObject | undefined;
}

export interface Undone {
  object: JsonObject;
  /** The fields that the write changed, and that stay as they are because another writer has set them since. */
  left: FieldPath[];
}

/** The server drops these mappings when they are empty, so their absence is no decision of the writer who emptied them. */
const DROPPED_WHEN_EMPTY = new Set(['annotations', 'labels', 'data', 'binaryData']);

/**
 * Where another writer has added to a mapping that the write created, the result has only that writer's keys. That is
 * right for labels and wrong for a probe, so with `keepsWhole` such a mapping stays as it is.
 */
export function undoWrite(versions: Versions<JsonObject>, guides: Guides, keepsWhole: boolean): Undone {
  const left: FieldPath[] = [];

  function undo({ before, after, current }: Versions, at: Guides, path: FieldPath): Json | undefined {
    if (jsonEqual(before, after) || jsonEqual(before, current)) return current;
    if (at.claims === undefined && jsonEqual(after, current)) return before;

    const all = [before, after, current];
    const isOpen = DROPPED_WHEN_EMPTY.has(String(path.at(-1)));
    const isItem = typeof path.at(-1) === 'number';
    const mayMerge = isOpen || !all.includes(undefined) || (current !== undefined && !keepsWhole && !isItem);
    if (mayMerge && all.every((each) => each === undefined || isJsonObject(each)) && !isWholeClaim(at)) {
      const merged = undoMapping(
        { before: before ?? {}, after: after ?? {}, current: current ?? {} } as never,
        at,
        path,
      );
      return before === undefined && Object.keys(merged).length === 0 ? undefined : merged;
    }
    if (all.every((each) => each === undefined || Array.isArray(each))) {
      const merged = undoList({ before: before ?? [], after: after ?? [], current: current ?? [] } as never, at, path);
      if (merged !== undefined) return before === undefined && merged.length === 0 ? undefined : merged;
    }
    left.push(path);
    return current;
  }

  function undoMapping({ before, after, current }: Versions<JsonObject>, at: Guides, path: FieldPath): JsonObject {
    const merged: JsonObject = {};
    for (const key of new Set([...Object.keys(current), ...Object.keys(before)])) {
      const values = { before: getOwn(before, key), after: getOwn(after, key), current: getOwn(current, key) };
      const inner = { layout: childOf(at.layout, `f:${key}`), claims: childOf(at.claims, `f:${key}`) };
      const value = undo(values, inner, [...path, key]);
      if (value !== undefined) setOwn(merged, key, value);
    }
    return merged;
  }

  /** Gives `undefined` for a list whose items cannot be told apart. */
  function undoList(lists: Versions<Json[]>, at: Guides, path: FieldPath): Json[] | undefined {
    const keyOf = keyingOf(at.layout);
    const [before, after, current] = [lists.before, lists.after, lists.current].map((list) => byKey(list, keyOf));
    if (!before || !after || !current || isWholeClaim(at, jsonEqual(lists.after, lists.current))) return undefined;
    const [layouts, claims] = [itemsOf(at.layout), itemsOf(at.claims)];
    const merged = new Map<string, Json>();
    for (const [index, key] of [...new Set([...current.keys(), ...before.keys()])].entries()) {
      const values = { before: before.get(key), after: after.get(key), current: current.get(key) };
      const item = undo(values, { layout: layouts.get(key), claims: claims.get(key) }, [...path, index]);
      if (item !== undefined) merged.set(key, item);
    }
    const orderIn = (list: Map<string, Json>, other: Map<string, Json>): string[] =>
      [...list.keys()].filter((key) => other.has(key));
    const wasReordered = !jsonEqual(orderIn(after, current), orderIn(current, after));
    const [leading, following] = wasReordered ? [current, before] : [before, current];
    return interleave([...leading.keys()], [...following.keys()])
      .filter((key) => merged.has(key))
      .map((key) => merged.get(key)!);
  }

  return { object: undoMapping(versions, guides, []), left };
}

/**
 * Whether another manager owns an atomic value as a whole. A list of that sort is still merged if the other manager has
 * changed it, since it then owns the list by having sent all of it.
 */
function isWholeClaim({ claims, layout }: Guides, isAsWritten: boolean = true): boolean {
  return isAsWritten && claims !== undefined && Object.keys(layout ?? {}).length === 0;
}

function childOf(fields: JsonObject | undefined, key: string): JsonObject | undefined {
  return getOwn(fields, key) as JsonObject | undefined;
}

/** A `fieldsV1` set names a list's items as `k:{"port":80}` or `v:"value"`. This gives their sets, by the key alone. */
function itemsOf(fields: JsonObject | undefined): Map<string, JsonObject> {
  const items = Object.entries(fields ?? {}).filter(([step]) => /^[kv]:/.test(step));
  return new Map(items.map(([step, inner]) => [JSON.stringify(JSON.parse(step.slice(2))), inner as JsonObject]));
}

type Keying = (item: Json) => Json | undefined;

/** A list that the server takes as atomic, such as the containers of many custom kinds, is matched by `name`. */
function keyingOf(layout: JsonObject | undefined): Keying {
  const keys = [...itemsOf(layout).keys()].map((key) => JSON.parse(key) as Json).filter(isJsonObject);
  const names = keys.length === 0 ? ['name'] : [...new Set(keys.flatMap((key) => Object.keys(key)))].sort();
  const isSet = Object.keys(layout ?? {}).some((step) => step.startsWith('v:'));
  return (item) => {
    if (isSet || !isJsonObject(item)) return isSet ? item : undefined;
    const entries = names.filter((name) => Object.hasOwn(item, name)).map((name) => [name, item[name]!] as const);
    return entries.length === 0 ? undefined : Object.fromEntries(entries);
  };
}

function byKey(list: readonly Json[], keyOf: Keying): Map<string, Json> | undefined {
  const items = new Map<string, Json>();
  for (const item of list) {
    const key = keyOf(item);
    if (key === undefined) return undefined;
    items.set(
      JSON.stringify(key, (_, value: unknown) => (typeof value === 'bigint' ? Number(value) : value)),
      item,
    );
  }
  return items.size === list.length ? items : undefined;
}

/** The keys of `leading` in their order. Each key that only `following` has stays behind the one that it follows there. */
function interleave(leading: readonly string[], following: readonly string[]): string[] {
  const behind = new Map<string | undefined, string[]>([undefined, ...leading].map((key) => [key, []]));
  let anchor: string | undefined;
  for (const key of following) {
    if (behind.has(key)) anchor = key;
    else behind.get(anchor)!.push(key);
  }
  return [...behind].flatMap(([key, others]) => (key === undefined ? others : [key, ...others]));
}
