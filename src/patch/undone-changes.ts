import { getOwn, isJsonObject, type Json, jsonEqual } from '../core/json/data.js';
import type { FieldPath } from '../core/json/field-path.js';
import { stringifyGoJson } from '../core/json/stringify-json.js';
import type { MergeRules } from '../schema/merge-rules.js';

/** Three versions of a value: as it was read, as the server holds it now, and as the patch would leave it. */
type History<Value = Json | undefined> = [read: Value, current: Value, patched: Value];

/** The paths at which a patch would undo another writer's change. A custom kind has no `rules`, and merges no list. */
export function undoneChanges(history: History, rules: MergeRules | undefined, path: FieldPath = []): FieldPath[] {
  const [read, current, patched] = history;
  if (jsonEqual(read, current) || jsonEqual(current, patched)) return [];

  if (history.every((value) => value === undefined || isJsonObject(value))) {
    const mappings = history.map((value) => (isJsonObject(value) ? value : {}));
    return [...new Set(mappings.flatMap(Object.keys))].flatMap((key) =>
      undoneChanges(mappings.map((mapping) => getOwn(mapping, key)) as History, rules?.field(key), [...path, key]),
    );
  }

  const lists = rules?.merge === true ? history.map((list) => byMergeKey(list, rules.mergeKey)) : [undefined];
  if (!lists.every((list) => list !== undefined) || undoesOrder(lists.map((list) => [...list.keys()]))) return [path];
  return [...new Set(lists.flatMap((list) => [...list.keys()]))].flatMap((key) =>
    undoneChanges(lists.map((list) => list.get(key)) as History, rules, [...path, key]),
  );
}

/** Gives `undefined` for a list whose items cannot be told apart, which a patch replaces whole. */
function byMergeKey(list: Json = [], mergeKey: string | undefined): Map<string, Json> | undefined {
  if (!Array.isArray(list)) return undefined;
  const keyOf = (item: Json): string => {
    const key = mergeKey !== undefined && isJsonObject(item) ? (getOwn(item, mergeKey) ?? null) : item;
    return typeof key === 'string' ? key : stringifyGoJson(key);
  };
  const items = new Map(list.map((item) => [keyOf(item), item]));
  return items.size === list.length ? items : undefined;
}

/** Whether the patch reverses two items whose current order the other writer chose. For `env`, the order has a meaning. */
function undoesOrder([read = [], current = [], patched = []]: string[][]): boolean {
  const precedes = (keys: string[], a: string, b: string): boolean =>
    keys.includes(a) && keys.indexOf(a) < keys.indexOf(b);
  return current.some((a, index) =>
    current.slice(index + 1).some((b) => precedes(patched, b, a) && !precedes(read, a, b)),
  );
}
