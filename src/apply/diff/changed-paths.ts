import { diffArrays } from 'diff';

import { compareBytewise, getOwn, isJsonObject, type Json, jsonEqual } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import { stringifyGoJson } from '../../core/json/stringify-json.js';

/** Aligning two lists grows with the square of their differences. Past this many, the list counts as one changed field. */
const MAX_CHANGED_ITEMS = 1000;

/**
 * The fields in which two values differ. A field that only one of them has is one path, however much it holds. An
 * item of a list has its newer index, or its older one if it was removed.
 */
export function changedPaths(before: Json | undefined, after: Json | undefined, path: FieldPath = []): FieldPath[] {
  if (isJsonObject(before) && isJsonObject(after)) {
    const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort(compareBytewise);
    return keys.flatMap((key) => changedPaths(getOwn(before, key), getOwn(after, key), [...path, key]));
  }
  if (jsonEqual(before, after)) return [];
  return Array.isArray(before) && Array.isArray(after) ? changedItems(before, after, path) : [path];
}

/** Aligns the lists first, so that one inserted item is one path, and the items that it shifts are none. */
function changedItems(before: Json[], after: Json[], path: FieldPath): FieldPath[] {
  const runs = diffArrays(before.map(keyOf), after.map(keyOf), { maxEditLength: MAX_CHANGED_ITEMS });
  if (runs === undefined) return [path];
  const found: FieldPath[][] = [];
  let [old, next] = [0, 0];
  // Items that were removed and added at one place are taken for edits of each other.
  const compare = (removed: number, added: number): void => {
    for (let step = 0; step < Math.max(removed, added); step++) {
      const [from, to] = [
        step < removed ? before[old + step] : undefined,
        step < added ? after[next + step] : undefined,
      ];
      found.push(changedPaths(from, to, [...path, (step < added ? next : old) + step]));
    }
    [old, next] = [old + removed, next + added];
  };
  let [removed, added] = [0, 0];
  for (const run of runs) {
    if (run.removed) removed += run.count;
    else if (run.added) added += run.count;
    else {
      compare(removed, added);
      compare(run.count, run.count);
      [removed, added] = [0, 0];
    }
  }
  compare(removed, added);
  return found.flat();
}

/** Most lists of mappings in Kubernetes are keyed by `name`. Any other item is known by its whole content. */
function keyOf(item: Json): string {
  const name = isJsonObject(item) ? item['name'] : undefined;
  return typeof name === 'string' ? `name ${name}` : stringifyGoJson(item);
}
