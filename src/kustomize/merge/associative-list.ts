import { addToGroup } from '../../core/json/data.js';
import type { YamlNode } from '../../yaml/nodes.js';
import { child, isEmptyCollection, present, textOf } from '../resource/tree.js';

/** The items of a list in the object and in the patch, and the fields that identify one. */
export interface AssociativeLists {
  targetItems: YamlNode[];
  patchItems: YamlNode[];
  keys: readonly string[];
}

/** Merges an item with its counterpart. Either may be absent, and `undefined` means that it is to go. */
export type MergeItem = (target: YamlNode | undefined, patch: YamlNode | undefined) => YamlNode | undefined;

/** Empty if the item lacks that key, or the list has no such key. */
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

/** With a second key in use, as for ports, the object's items stay where they are. Otherwise the patch's come first. */
export function usesSecondKey({ targetItems, patchItems, keys }: AssociativeLists): boolean {
  return keys.length > 1 && [...targetItems, ...patchItems].some((item) => keyOf(item, keys[1]) !== '');
}
