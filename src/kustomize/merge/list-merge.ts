import { cloneNode, type YamlNode } from '../../yaml/nodes.js';
import type { BuildContext } from '../context.js';
import { isNull, sameContent, textOf } from '../resource/tree.js';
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
    return mergeAsKustomize(lists, mergeItem);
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
function warnOfLosses({ targetItems, patchItems, keys }: AssociativeLists, context: BuildContext): void {
  for (const items of new Set([targetItems, patchItems])) {
    for (const [key, group] of groupByKey(items, keys[0]!)) {
      const [first, ...others] = group.filter(hasContent);
      if (first === undefined) continue;
      if (key === '')
        context.warn(
          first,
          `this item has no "${keys[0]}", so the patch may lose it or other items of its list, as in kustomize; give it one`,
        );
      const twin = others.find((item) => keyOf(item, keys[1]) === keyOf(first, keys[1]) && !sameContent(item, first));
      if (key !== '' && twin !== undefined) context.warn(twin, sharesKey(keys[0]!));
    }
  }
  const targetByKey = groupByKey(targetItems === patchItems ? [] : targetItems, keys[0]!);
  for (const item of keys[1] === 'protocol' ? patchItems : []) {
    const protocols = targetByKey.get(keyOf(item, keys[0]))?.map((port) => keyOf(port, 'protocol')) ?? [];
    const own = keyOf(item, 'protocol');
    if (protocols.some((protocol) => (protocol === '') !== (own === '')))
      context.warn(
        item,
        'only one of this port and its namesake has a protocol, so the patch is ignored or a port is lost, as in kustomize; give both a protocol',
      );
  }
}
