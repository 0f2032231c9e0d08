import { diffArrays } from 'diff';

import { isJsonObject, type Json } from '../core/json/data.js';
import { stringifyGoJson } from '../core/json/stringify-json.js';

/** Aligning two lists grows with the square of their differences, so it stops past this many. */
const MAX_CHANGED_ITEMS = 1000;

/** An item's index in the older list and in the newer one. An added item has no older index, a removed one no newer. */
export type IndexPair = [older: number | undefined, newer: number | undefined];

/**
 * Says which item of one list became which of another, in order, so that an insertion does not look like a change to
 * each item that it shifts. It gives `undefined` for lists that differ in too many items.
 */
export function alignLists(before: readonly Json[], after: readonly Json[]): IndexPair[] | undefined {
  const runs = diffArrays(before.map(keyOf), after.map(keyOf), { maxEditLength: MAX_CHANGED_ITEMS });
  if (runs === undefined) return undefined;
  const pairs: IndexPair[] = [];
  let [older, newer] = [0, 0];
  // Items that were removed and added at one place are taken for edits of each other.
  const pairUp = (removed: number, added: number): void => {
    for (let step = 0; step < Math.max(removed, added); step++)
      pairs.push([step < removed ? older++ : undefined, step < added ? newer++ : undefined]);
  };
  let [removed, added] = [0, 0];
  for (const run of runs) {
    if (run.removed) removed += run.count;
    else if (run.added) added += run.count;
    else {
      pairUp(removed, added);
      pairUp(run.count, run.count);
      [removed, added] = [0, 0];
    }
  }
  pairUp(removed, added);
  return pairs;
}

/** Most lists of mappings in Kubernetes are keyed by `name`. Any other item is known by its whole content. */
function keyOf(item: Json): string {
  const name = isJsonObject(item) ? item['name'] : undefined;
  return typeof name === 'string' ? `name ${name}` : stringifyGoJson(item);
}
