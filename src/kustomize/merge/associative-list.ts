// What the two list merges share. kyaml calls a list "associative" if its items are matched by merge keys.
import { addToGroup } from '../../core/json/data.js';
import type { YamlNode } from '../../yaml/nodes.js';
import { child, isEmptyCollection, present, textOf } from '../resource/tree.js';

/**
 * One list's items in the patched object and in the patch, and the merge keys that identify an item. If the patch adds
 * or replaces the whole list, `targetItems` and `patchItems` are the same array.
 */
export interface AssociativeLists {
  targetItems: YamlNode[];
  patchItems: YamlNode[];
  keys: readonly string[];
}

/**
 * Merges an item of the patch into its match in the target. Either may be absent. `undefined` means "delete the item".
 */
export type MergeItem = (target: YamlNode | undefined, patch: YamlNode | undefined) => YamlNode | undefined;

/** The item's value for a merge key. It is empty if the item lacks the key, or if `key` is undefined. */
export function keyOf(item: YamlNode, key: string | undefined): string {
  return key === undefined ? '' : textOf(present(child(item, key)));
}

export function hasContent(item: YamlNode | undefined): item is YamlNode {
  return present(item) !== undefined && !isEmptyCollection(item!);
}

export function groupByKey(items: readonly YamlNode[], key: string): Map<string, YamlNode[]> {
  const groups = new Map<string, YamlNode[]>();
  for (const item of items) addToGroup(groups, keyOf(item, key), item);
  return groups;
}

/**
 * Whether any item sets the list's second merge key, such as a port's `protocol`. If so, kustomize leaves the target's
 * items in their order. Otherwise it puts the patched items first.
 */
export function usesSecondKey({ targetItems, patchItems, keys }: AssociativeLists): boolean {
  return keys.length > 1 && [...targetItems, ...patchItems].some((item) => keyOf(item, keys[1]) !== '');
}
