import { getOwn, isJsonObject, type Json, type JsonObject, setOwn } from '../core/json/data.js';
import { stringifyGoJson } from '../core/json/stringify-json.js';
import type { MergeRules } from '../schema/merge-rules.js';
import type { Versions } from './three-versions.js';

/**
 * What a merged list should hold after an apply: the manifest's items, each merged with its live counterpart, and the
 * items that other writers added. It serves lists in which two items share a merge key, such as ports 53/TCP and 53/UDP.
 * A strategic patch cannot address just one of the two, so the whole list is computed here and then replaced.
 */
export function threeWayList(versions: Versions<Json[]>, rules: MergeRules): Json[] {
  const original = byFullIdentity(versions.original, rules);
  const modified = byFullIdentity(versions.modified, rules);
  const live = byFullIdentity(versions.live, rules);
  // An item that another writer added stays after the item that it followed, since the order of `env` has a meaning.
  const followers = new Map<string | undefined, Json[]>([[undefined, []]]);
  let trailing = followers.get(undefined)!;
  for (const [identity, item] of live) {
    if (modified.has(identity)) followers.set(identity, (trailing = []));
    else if (!original.has(identity)) trailing.push(item);
  }
  const own = [...modified].flatMap(([identity, item]) => {
    const held = live.get(identity);
    const merged =
      isJsonObject(item) && isJsonObject(held) ? threeWayMapping(original.get(identity), item, held, rules) : item;
    return [merged, ...(followers.get(identity) ?? [])];
  });
  return [...followers.get(undefined)!, ...own];
}

/** Whether two items that share their merge key are different things, as 53/TCP and 53/UDP under two names are. */
export function areDistinct(a: Json, b: Json, rules: MergeRules): boolean {
  const [first, second] = [a, b].map((item) => [...byFullIdentity([item], rules).keys()][0]);
  return first !== second && isJsonObject(a) && isJsonObject(b) && a['name'] !== b['name'];
}

function threeWayMapping(
  original: Json | undefined,
  modified: JsonObject,
  live: JsonObject,
  rules: MergeRules,
): JsonObject {
  const before = isJsonObject(original) ? original : {};
  const merged = rules.retainKeys ? {} : { ...live };
  for (const key of Object.keys(before)) delete merged[key];
  for (const [key, wanted] of Object.entries(modified)) {
    if (wanted === null) delete merged[key];
    else setOwn(merged, key, mergeField(getOwn(before, key), wanted, getOwn(live, key), rules.field(key)));
  }
  return merged;
}

function mergeField(original: Json | undefined, modified: Json, live: Json | undefined, rules: MergeRules): Json {
  if (isJsonObject(modified) && isJsonObject(live) && !rules.replace)
    return threeWayMapping(original, modified, live, rules);
  if (!Array.isArray(modified) || !Array.isArray(live) || !rules.merge) return modified;
  return threeWayList({ original: Array.isArray(original) ? original : [], modified, live }, rules);
}

/**
 * Indexes items by their merge key and list-map keys, such as a port's number and protocol. Items that agree in all of
 * those, as two `env` entries of one name do, are numbered in order, so the second pairs with another version's second.
 */
function byFullIdentity(items: Json[], rules: MergeRules): Map<string, Json> {
  const keys = rules.mergeKey === undefined ? [] : [rules.mergeKey, ...rules.distinctBy];
  const counts = new Map<string, number>();
  return new Map(
    items.map((item) => {
      const values = isJsonObject(item)
        ? keys.map((key) => getOwn(item, key) ?? rules.field(key).default ?? null)
        : item;
      const identity = stringifyGoJson(values);
      const count = (counts.get(identity) ?? 0) + 1;
      counts.set(identity, count);
      return [`${count} ${identity}`, item];
    }),
  );
}
