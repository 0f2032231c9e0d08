import { type ChosenOrder, chosenOrderOf } from '../../core/build-notes/chosen-order.js';
import { addToGroup } from '../../core/json/data.js';
import { qualifiedName } from '../../core/kind.js';
import { warningAt } from '../../core/source.js';
import type { Item } from '../run/items.js';
import { rankOfStage } from '../run/stages.js';

/** Gives a warning for each kustomization whose `sortOptions` put an object before one of an earlier stage. */
export function warningsOfOverruledOrder(items: readonly Item[]): string[] {
  const builds = new Map<ChosenOrder, Item[]>();
  for (const item of items) {
    const order = chosenOrderOf(item.source);
    if (order !== undefined) addToGroup(builds, order, item);
  }
  return [...builds].flatMap(([order, built]) => {
    const [first, second] = worstInversionIn(built, order)?.map(({ target }) => qualifiedName(target)) ?? [];
    if (first === undefined) return [];
    const problem = `sortOptions put ${first} before ${second}, but the stages of an apply reverse that`;
    return warningAt(`${problem}; choose the order "file" to keep theirs, or "waves"`, order.source).message;
  });
}

/**
 * The pair that the stages reverse, and whose stages are the latest. That finds an injecting webhook that was meant to
 * come before the workloads, ahead of a Service that was meant to come before a LimitRange.
 */
function worstInversionIn(items: readonly Item[], { kinds }: ChosenOrder): [Item, Item] | undefined {
  const isPlaced = ({ target }: Item): boolean => kinds?.includes(target.kind) ?? true;
  const rank = (item: Item | undefined): number => (item === undefined ? -1 : rankOfStage(item.stage));
  let latest: Item | undefined;
  let latestPlaced: Item | undefined;
  let worst: [Item, Item] | undefined;
  for (const item of items) {
    const earlier = isPlaced(item) ? latest : latestPlaced;
    const isWorse = (rank(earlier) - rank(worst?.[0]) || rank(item) - rank(worst?.[1])) > 0;
    if (rank(earlier) > rank(item) && isWorse) worst = [earlier!, item];
    if (rank(item) > rank(latest)) latest = item;
    if (isPlaced(item) && rank(item) > rank(latestPlaced)) latestPlaced = item;
  }
  return worst;
}
