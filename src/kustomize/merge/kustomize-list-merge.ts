// Merges an associative list exactly as kyaml's `merge2` does, including the cases in which it loses items.
// `list-merge.ts` warns of those losses.
import type { YamlNode } from '../../yaml/nodes.js';
import { child } from '../resource/tree.js';
import {
  groupByKey,
  hasContent,
  keyOf,
  type AssociativeLists,
  type MergeItem,
  usesSecondKey,
} from './associative-list.js';

export function mergeAsKustomize(given: AssociativeLists, mergeItem: MergeItem): YamlNode[] {
  const lists = withoutIgnored(given);
  return usesSecondKey(lists) ? mergeByTwoKeys(lists, mergeItem) : mergeByOneKey(lists, mergeItem);
}

/**
 * Drops the patch's ports that have no number, if a numbered port has the same protocol. kustomize looks such an item
 * up under that other port's number, does not find it in the patch, and so ignores it.
 */
function withoutIgnored(lists: AssociativeLists): AssociativeLists {
  const { targetItems, patchItems, keys } = lists;
  if (keys.length < 2 || targetItems === patchItems) return lists;
  const hasNumber = (item: YamlNode): boolean => keyOf(item, keys[0]) !== '';
  const protocols = new Set([...targetItems, ...patchItems].filter(hasNumber).map((item) => keyOf(item, keys[1])));
  return {
    targetItems,
    patchItems: patchItems.filter((item) => hasNumber(item) || !protocols.has(keyOf(item, keys[1]))),
    keys,
  };
}

/**
 * Merges a list that has one merge key. If the target has several items with one key, the first is patched, but the
 * last is the one that stays.
 *
 * kustomize treats an item without the key as a match for every item. Once it is reached, the target's items that have
 * not been merged yet are dropped. If it is one of the target's own items, it is all that remains of the list.
 */
function mergeByOneKey({ targetItems, patchItems, keys }: AssociativeLists, mergeItem: MergeItem): YamlNode[] {
  const targetByKey = groupByKey(targetItems, keys[0]!);
  const patchByKey = groupByKey(patchItems, keys[0]!);
  const merged: YamlNode[] = [];
  let isEmptied = false;
  for (const key of new Set([...patchByKey.keys(), ...targetByKey.keys()])) {
    isEmptied ||= key === '';
    const own = isEmptied ? undefined : targetByKey.get(key);
    const item = key === '' ? undefined : mergeItem(own?.[0], patchByKey.get(key)?.[0]);
    if (hasContent(item)) merged.push(targetByKey.has('') || patchByKey.has('') ? item : (own?.at(-1) ?? item));
  }
  const keyless = targetByKey.get('')?.findLast((item) => hasContent(item) && child(item, keys[0]!) === undefined);
  return keyless === undefined ? merged : [keyless];
}

/**
 * Merges a list that has two merge keys, such as `containerPort` and `protocol`. kustomize loses items in three ways.
 *
 * An item without a protocol is looked up under the protocol of another item with its number, and so is not found.
 * Among the target's items with one number, a later item displaces an earlier one with the same protocol, or every
 * earlier one if it has no protocol. And an item of the patch with neither key drops all of the target's items that
 * have not been merged yet.
 */
function mergeByTwoKeys({ targetItems, patchItems, keys }: AssociativeLists, mergeItem: MergeItem): YamlNode[] {
  const [first, second] = keys as [string, string];
  const targetByKey = groupByKey(targetItems, first);
  const patchByKey = groupByKey(patchItems, first);
  const secondOf = (item: YamlNode): string => keyOf(item, second);
  const kept = new Set<YamlNode>();
  let isEmptied = false;
  /** The merged items that go at the front of the list, each keyed by the input item that decides its position. */
  const brought = new Map<YamlNode, YamlNode>();

  for (const [key, all] of groupByKey([...patchItems, ...targetItems], first)) {
    if (
      key === '' &&
      targetItems !== patchItems &&
      patchByKey.get('')?.every((item) => secondOf(item) === '') === true
    ) {
      isEmptied = true;
      continue;
    }
    if (key === '' && (targetItems === patchItems || targetByKey.has(''))) continue;
    const sought = [...new Set(all.map(secondOf))];
    const borrowed = (sought[0] === '' ? sought.at(-1) : sought[0])!;
    let own = isEmptied ? [] : (targetByKey.get(key) ?? []);
    const results = new Map<string, { item: YamlNode; position: YamlNode }>();
    for (const written of sought) {
      const wanted = written || borrowed;
      const matches = (item: YamlNode): boolean => wanted === '' || secondOf(item) === wanted;
      const item = mergeItem(own.find(matches), patchByKey.get(key)?.find(matches));
      if (!hasContent(item)) own = own.filter((each) => wanted === '' || !matches(each));
      else if (!results.has(wanted))
        results.set(wanted, { item, position: all.find((each) => secondOf(each) === written)! });
    }

    const staying = new Map<string, YamlNode>();
    for (const item of own) {
      if (secondOf(item) === '') for (const earlier of [staying, results]) earlier.clear();
      results.delete(secondOf(item));
      staying.set(secondOf(item), item);
    }
    for (const item of staying.values()) kept.add(item);
    for (const { item, position } of results.values()) brought.set(position, item);
  }
  return [
    ...[...new Set([...patchItems, ...targetItems])].flatMap((item) => brought.get(item) ?? []),
    ...targetItems.filter((item) => kept.has(item)),
  ];
}
