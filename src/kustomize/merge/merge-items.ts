import { cloneNode, type YamlNode } from '../../yaml/nodes.js';
import type { BuildContext } from '../context.js';
import { child, isNull, sameContent, textOf } from '../tree.js';
import { hazardIn, mergeCarefully } from './careful-items.js';
import { groupByKey, isSomething, keyOf, type Lists, type MergeItem } from './items.js';
import { mergeAsKustomize } from './lossy-items.js';

/** The items of a merged list. Whatever is lost, or is kept where kustomize would lose it, gets a warning. */
export function mergeItems(lists: Lists, mergeItem: MergeItem, context: BuildContext): YamlNode[] {
  const { held, added, keys } = lists;
  if (keys.length === 0) {
    return [
      ...new Map([...added, ...held].filter((item) => !isNull(item)).map((item) => [textOf(item), item])).values(),
    ];
  }
  const hazard = context.options.bugCompatible === true ? undefined : hazardIn(lists);
  if (hazard === undefined) {
    warnOfLosses(lists, context);
    return mergeAsKustomize(lists, mergeItem);
  }

  const copies = added.map(cloneNode);
  const theirs = mergeAsKustomize(
    { held: held === added ? copies : held.map(cloneNode), added: copies, keys },
    mergeItem,
  );
  const ours = mergeCarefully(lists, mergeItem);
  const isSame = ours.length === theirs.length && ours.every((item, index) => sameContent(item, theirs[index]));
  if (!isSame) context.departs(hazard, (hazard === 'portProtocol' ? added[0] : undefined) ?? held[0] ?? added[0]!);
  return ours;
}

function warnOfLosses({ held, added, keys }: Lists, context: BuildContext): void {
  const warn = (item: YamlNode, text: string): void => context.warn(item, `${text}, as in kustomize`);
  for (const items of new Set([held, added])) {
    for (const [key, group] of groupByKey(items, keys[0]!)) {
      const [first, ...others] = group.filter(isSomething);
      if (first === undefined) continue;
      if (key === '') warn(first, `this item has no "${keys[0]}", so the patch loses other items of its list`);
      const twin = others.find((item) => keyOf(item, keys[1]) === keyOf(first, keys[1]) && !sameContent(item, first));
      if (key !== '' && twin !== undefined)
        warn(twin, `two items of this list share a "${keys[0]}", and the patch keeps only one`);
    }
  }
  const heldKeys = new Set(held === added ? [] : held.map((item) => keyOf(item, keys[0])));
  const ignored = added.find(
    (item) => textOf(child(item, '$patch')) === 'replace' && heldKeys.has(keyOf(item, keys[0])),
  );
  if (ignored !== undefined)
    warn(ignored, 'this item of the patch is ignored, since "$patch: replace" does not work on one item');
}
