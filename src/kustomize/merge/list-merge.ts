import { cloneNode, type YamlNode } from '../../yaml/nodes.js';
import type { BuildContext } from '../context.js';
import { child, isNull, sameContent, textOf } from '../resource/tree.js';
import { groupByKey, hasContent, keyOf, type AssociativeLists, type MergeItem } from './associative-list.js';
import { differenceIn, mergeCorrected, survivingItems } from './corrected-list-merge.js';
import { mergeAsKustomize } from './kustomize-list-merge.js';

const sharesKey = (key: string): string =>
  `two items of this list share a "${key}", and the patch keeps only one, as in kustomize; remove one, or use only JSON patches on this object`;

/**
 * Merges an associative list, by kustomize's rules or, where those would lose ports or env entries, by keelson's. It
 * warns of each item that is lost, and of each result that differs from kustomize's.
 */
export function mergeItems(lists: AssociativeLists, mergeItem: MergeItem, context: BuildContext): YamlNode[] {
  const { targetItems, patchItems, keys } = lists;
  if (keys.length === 0) {
    return [
      ...new Map(
        [...patchItems, ...targetItems].filter((item) => !isNull(item)).map((item) => [textOf(item), item]),
      ).values(),
    ];
  }
  const difference = context.options.bugCompatible === true ? undefined : differenceIn(lists);
  if (difference === undefined) {
    warnOfLosses(lists, context);
    const atRisk = halfKeyedItems(lists);
    const merged = mergeAsKustomize(lists, mergeItem);
    warnOfMissing(atRisk, merged, keys, context);
    return merged;
  }

  warnOfDroppedDuplicates(lists, context);
  const copies = patchItems.map(cloneNode);
  const theirs = mergeAsKustomize(
    { targetItems: targetItems === patchItems ? copies : targetItems.map(cloneNode), patchItems: copies, keys },
    mergeItem,
  );
  const ours = mergeCorrected(lists, mergeItem);
  const isSame = ours.length === theirs.length && ours.every((item, index) => sameContent(item, theirs[index]));
  if (!isSame)
    context.corrects(
      difference,
      (difference === 'portProtocol' ? patchItems[0] : undefined) ?? targetItems[0] ?? patchItems[0]!,
    );
  return ours;
}

/**
 * The corrected merge keeps only some kinds of duplicate. This warns of the others, which are dropped as in kustomize.
 */
function warnOfDroppedDuplicates({ targetItems, patchItems, keys }: AssociativeLists, context: BuildContext): void {
  for (const items of new Set([targetItems, patchItems])) {
    const kept = new Set(survivingItems(items, keys));
    const keptByKey = groupByKey([...kept], keys[0]!);
    for (const item of items.filter((each) => !kept.has(each))) {
      if (!keptByKey.get(keyOf(item, keys[0]))?.some((other) => sameContent(item, other)))
        context.warn(item, sharesKey(keys[0]!));
    }
  }
}

/** Warns of each item that kustomize's merge may drop or ignore. */
function warnOfLosses(lists: AssociativeLists, context: BuildContext): void {
  const { targetItems, patchItems, keys } = lists;
  for (const items of new Set([targetItems, patchItems])) {
    for (const [key, group] of groupByKey(items.filter(hasContent), keys[0]!)) {
      if (key === '') {
        context.warn(
          group[0]!,
          `this item has no "${keys[0]}", so the patch may lose it or other items of its list, as in kustomize; give it one`,
        );
      } else if (group.length > 1) {
        for (const [first, ...others] of groupByKey(group, keys.at(-1)!).values()) {
          const twin = others.find((item) => !sameContent(item, first));
          if (twin !== undefined) context.warn(twin, sharesKey(keys[0]!));
        }
      }
    }
  }
  for (const item of mismatchedPorts(lists))
    context.warn(
      item,
      'only some ports of this number have a protocol, so the patch is ignored or a port is lost, as in kustomize; give each one a protocol, in the object and in the patch',
    );
}

/** The patch's ports that lack a protocol where the object's port of that number has one, or the other way round. */
function mismatchedPorts({ targetItems, patchItems, keys }: AssociativeLists): YamlNode[] {
  if (keys[1] !== 'protocol' || targetItems === patchItems) return [];
  const targetByKey = groupByKey(targetItems, keys[0]!);
  return patchItems.filter((item) => {
    const protocols = targetByKey.get(keyOf(item, keys[0]))?.map((port) => keyOf(port, 'protocol')) ?? [];
    const own = keyOf(item, 'protocol');
    return own === '' ? protocols.some((each) => each !== '') : protocols.includes('') && !protocols.includes(own);
  });
}

/**
 * The items that share their first merge key within one list, where only some have the second, as in `{port: 53}` beside
 * `{port: 53, protocol: UDP}`. Those that the patch deletes, or that have a warning already, are left out.
 */
function halfKeyedItems(lists: AssociativeLists): YamlNode[] {
  const { targetItems, patchItems, keys } = lists;
  if (keys.length < 2) return [];
  const warned = new Set(['', ...mismatchedPorts(lists).map((item) => keyOf(item, keys[0]))]);
  const deletions = patchItems.filter((item) => textOf(child(item, '$patch')) === 'delete');
  const deleted = new Set(deletions.map((item) => identityOf(item, keys)));
  return [...new Set([targetItems, patchItems])]
    .flatMap((items) => [...groupByKey(items, keys[0]!)])
    .filter(([key, group]) => !warned.has(key) && new Set(group.map((item) => keyOf(item, keys[1]) === '')).size > 1)
    .flatMap(([, group]) => group.filter((item) => !deleted.has(identityOf(item, keys))));
}

function identityOf(item: YamlNode, keys: readonly string[]): string {
  return JSON.stringify(keys.map((key) => keyOf(item, key)));
}

/** Warns of each of `items` whose two merge keys no merged item has. */
function warnOfMissing(items: YamlNode[], merged: YamlNode[], keys: readonly string[], context: BuildContext): void {
  if (items.length === 0) return;
  const kept = new Set(merged.map((item) => identityOf(item, keys)));
  for (const item of items.filter((each) => !kept.has(identityOf(each, keys))))
    context.warn(
      item,
      `the patch loses this item, since only some items with its "${keys[0]}" have a "${keys[1]}", as in kustomize; give each one a "${keys[1]}"`,
    );
}
