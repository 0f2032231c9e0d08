// How kustomize merges the items of a list, with all that it loses on the way.
import type { YamlNode } from '../../yaml/nodes.js';
import { child } from '../resource/tree.js';
import { groupByKey, isSomething, keyOf, type Lists, type MergeItem, usesSecondKey } from './items.js';

export function mergeAsKustomize(given: Lists, mergeItem: MergeItem): YamlNode[] {
  const lists = withoutIgnored(given);
  return usesSecondKey(lists) ? mergeByTwoKeys(lists, mergeItem) : mergeByOneKey(lists, mergeItem);
}

/** A port of the patch with no number is looked up under that of another with its protocol, and so is not found. */
function withoutIgnored(lists: Lists): Lists {
  const { held, added, keys } = lists;
  if (keys.length < 2 || held === added) return lists;
  const hasNumber = (item: YamlNode): boolean => keyOf(item, keys[0]) !== '';
  const protocols = new Set([...held, ...added].filter(hasNumber).map((item) => keyOf(item, keys[1])));
  return { held, added: added.filter((item) => hasNumber(item) || !protocols.has(keyOf(item, keys[1]))), keys };
}

/**
 * The first item of each key is merged, but the object's last one is what stays. An item without the key matches
 * every other: those of the object that have not had their turn go, and if it is the object's own, it alone stays.
 */
function mergeByOneKey({ held, added, keys }: Lists, mergeItem: MergeItem): YamlNode[] {
  const heldByKey = groupByKey(held, keys[0]!);
  const addedByKey = groupByKey(added, keys[0]!);
  const merged: YamlNode[] = [];
  let isEmptied = false;
  for (const key of new Set([...addedByKey.keys(), ...heldByKey.keys()])) {
    isEmptied ||= key === '';
    const own = isEmptied ? undefined : heldByKey.get(key);
    const item = key === '' ? undefined : mergeItem(own?.[0], addedByKey.get(key)?.[0]);
    if (isSomething(item)) merged.push(heldByKey.has('') || addedByKey.has('') ? item : (own?.at(-1) ?? item));
  }
  const keyless = heldByKey.get('')?.findLast((item) => isSomething(item) && child(item, keys[0]!) === undefined);
  return keyless === undefined ? merged : [keyless];
}

/**
 * An item without the second key is looked up under that of another with its first, and so is not found. Of the
 * object's own items, a later one displaces an earlier one with the same keys, or with any second key if it has none.
 * An item of the patch with neither key takes away all of the object's that have not had their turn.
 */
function mergeByTwoKeys({ held, added, keys }: Lists, mergeItem: MergeItem): YamlNode[] {
  const [first, second] = keys as [string, string];
  const heldByKey = groupByKey(held, first);
  const addedByKey = groupByKey(added, first);
  const secondOf = (item: YamlNode): string => keyOf(item, second);
  const kept = new Set<YamlNode>();
  let isEmptied = false;
  /** What the patch brings, under the item that decides its place. */
  const brought = new Map<YamlNode, YamlNode>();

  for (const [key, all] of groupByKey([...added, ...held], first)) {
    if (key === '' && held !== added && addedByKey.get('')?.every((item) => secondOf(item) === '') === true) {
      isEmptied = true;
      continue;
    }
    if (key === '' && (held === added || heldByKey.has(''))) continue;
    const sought = [...new Set(all.map(secondOf))];
    const borrowed = (sought[0] === '' ? sought.at(-1) : sought[0])!;
    let own = isEmptied ? [] : (heldByKey.get(key) ?? []);
    const results = new Map<string, { item: YamlNode; position: YamlNode }>();
    for (const written of sought) {
      const wanted = written || borrowed;
      const matches = (item: YamlNode): boolean => wanted === '' || secondOf(item) === wanted;
      const item = mergeItem(own.find(matches), addedByKey.get(key)?.find(matches));
      if (!isSomething(item)) own = own.filter((each) => wanted === '' || !matches(each));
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
    ...[...new Set([...added, ...held])].flatMap((item) => brought.get(item) ?? []),
    ...held.filter((item) => kept.has(item)),
  ];
}
