// Applies a strategic merge patch, as apimachinery's `strategicpatch.StrategicMergePatch` does. The format:
// https://github.com/kubernetes/community/blob/master/contributors/devel/sig-api-machinery/strategic-merge-patch.md
import { KeelsonError } from '../core/errors.js';
import { getOwn, isJsonObject, type Json, type JsonObject, setOwn } from '../core/json/data.js';
import { type FieldPath, formatFieldPath } from '../core/json/field-path.js';
import { stringifyGoJson } from '../core/json/stringify-json.js';
import { toJson } from '../core/json/to-json.js';
import type { MergeRules } from '../schema/merge-rules.js';

const DIRECTIVE = /^\$(?:patch$|retainKeys$|(?:setElementOrder|deleteFromPrimitiveList)\/(.*))/s;

/** Gives the result of a strategic merge patch, as the server would work it out. `mergeRulesOf` gives the rules. */
export function applyStrategicPatch(object: object, patch: unknown, rules: MergeRules): JsonObject {
  const [held, changes] = [toJson(object), toJson(patch)];
  if (!isJsonObject(changes)) throw new KeelsonError('a strategic patch must be a mapping');
  return mergeMapping(held, changes, rules, []);
}

function mergeMapping(before: Json | undefined, patch: JsonObject, rules: MergeRules, path: FieldPath): JsonObject {
  const { $patch: directive, $retainKeys: retained } = patch;
  if (directive === 'delete') return {};
  if (directive !== undefined && directive !== 'replace') fail(path, '$patch must be "replace" or "delete"');
  const held = isJsonObject(before) && directive === undefined && !rules.replace ? before : {};
  const result = Object.fromEntries(
    Object.entries(held).filter(([key]) => !Array.isArray(retained) || retained.includes(key)),
  );

  const keys = Object.keys(patch).flatMap((key) => (DIRECTIVE.test(key) ? (DIRECTIVE.exec(key)![1] ?? []) : [key]));
  for (const key of new Set(keys)) {
    const [old, given, inner] = [getOwn(result, key), getOwn(patch, key), rules.field(key)];
    if (given === null) delete result[key];
    else if (isJsonObject(given)) setOwn(result, key, mergeMapping(old, given, inner, [...path, key]));
    else if (inner.merge && (given === undefined ? Array.isArray(old) : Array.isArray(given)))
      setOwn(result, key, mergeList(listIn(old), patch, key, inner, [...path, key]));
    else if (Array.isArray(given)) setOwn(result, key, replacingList(given, inner, [...path, key]));
    else if (given !== undefined) setOwn(result, key, given);
  }
  return result;
}

/** A list that replaces the old one whole. Its `$patch` directives and null fields have nothing to act on, and are dropped. */
function replacingList(given: Json[], rules: MergeRules, path: FieldPath): Json[] {
  return given.flatMap((item, index): Json[] => {
    if (!isJsonObject(item)) return [item];
    return '$patch' in item ? [] : [mergeMapping(undefined, item, rules, [...path, index])];
  });
}

/** Merges a list by its merge key. `parent` is the patch's mapping that holds the list and its `$setElementOrder/key`. */
function mergeList(held: Json[], parent: JsonObject, key: string, rules: MergeRules, path: FieldPath): Json[] {
  const { mergeKey } = rules;
  const identify = (item: Json): string =>
    stringifyGoJson(mergeKey === undefined || !isJsonObject(item) ? item : (getOwn(item, mergeKey) ?? null));
  const directiveOf = (item: Json): Json | undefined => (isJsonObject(item) ? item['$patch'] : undefined);
  const given = listIn(getOwn(parent, key));
  const wanted = given.filter((item) => directiveOf(item) === undefined);
  if (given.some((item) => directiveOf(item) === 'replace')) return replacingList(given, rules, path);

  const removals = given.filter((item) => directiveOf(item) === 'delete');
  if (wanted.length + removals.length < given.length) fail(path, '$patch must be "replace" or "delete"');
  if (mergeKey !== undefined && given.some((item) => !isJsonObject(item) || identify(item) === 'null'))
    fail(path, `each item needs its merge key "${mergeKey}"`);
  const removed = new Set([...removals, ...listIn(parent[`$deleteFromPrimitiveList/${key}`])].map(identify));
  const items = held.filter((item) => !removed.has(identify(item)));
  const heldAt = firstPlaces(items.map(identify));
  const placeOf = new Map(heldAt);
  for (const item of wanted) {
    const place = placeOf.get(identify(item)) ?? items.length;
    placeOf.set(identify(item), place);
    items[place] = isJsonObject(item) ? mergeMapping(items[place], item, rules, [...path, place]) : item;
  }
  const order = parent[`$setElementOrder/${key}`] ?? wanted;
  return interleaved(items, identify, firstPlaces(listIn(order).map(identify)), heldAt);
}

/**
 * Orders a merged list as the server does. The items that the patch names take the patch's order. Each other item goes
 * just before the first named item that it preceded in the old list, or else at the end.
 */
function interleaved(items: Json[], identify: (item: Json) => string, wantedAt: Places, heldAt: Places): Json[] {
  const entries = items.map((item) => ({
    item,
    wanted: wantedAt.get(identify(item)),
    held: heldAt.get(identify(item)),
  }));
  const others = entries.filter(({ wanted }) => wanted === undefined).reverse();
  const result: Json[] = [];
  for (const { item, held = -1 } of entries
    .filter(({ wanted }) => wanted !== undefined)
    .sort((a, b) => a.wanted! - b.wanted!)) {
    while ((others.at(-1)?.held ?? Infinity) < held) result.push(others.pop()!.item);
    result.push(item);
  }
  return result.concat(others.reverse().map(({ item }) => item));
}

type Places = ReadonlyMap<string, number>;

function firstPlaces(identities: string[]): Places {
  return new Map(identities.map((identity, place) => [identity, place] as const).reverse());
}

function listIn(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function fail(path: FieldPath, problem: string): never {
  throw new KeelsonError(`the patch is invalid${path.length === 0 ? '' : ` at ${formatFieldPath(path)}`}: ${problem}`);
}
