import { errorAt, type YamlNode } from '../../yaml/nodes.js';
import { child, isEmptyCollection, isNull, textOf } from '../tree.js';

/** Merges an item with its counterpart. Either may be absent, and `undefined` means that it is to go. */
export type MergeItem = (held: YamlNode | undefined, added: YamlNode | undefined) => YamlNode | undefined;

/** A list such as `finalizers`: the patch's values, and then the object's others. */
export function mergeScalarItems(held: YamlNode[], added: YamlNode[]): YamlNode[] {
  return [...new Map([...added, ...held].filter((item) => !isNull(item)).map((item) => [textOf(item), item])).values()];
}

/**
 * With one key, the result has the patch's items in its order, and then the object's others. With a second key in use,
 * as for ports, new items come first and the object's stay where they are.
 */
export function mergeKeyedItems(
  held: YamlNode[],
  added: YamlNode[],
  keys: readonly string[],
  mergeItem: MergeItem,
): YamlNode[] {
  const heldByKey = byKeys(held, keys);
  const addedByKey = byKeys(added, keys);
  const usesSecondKey = keys.length > 1 && [...held, ...added].some((item) => child(item, keys[1]!) !== undefined);
  const leading = [...addedByKey.keys()].filter((key) => !usesSecondKey || !heldByKey.has(key));
  return [...new Set([...leading, ...heldByKey.keys()])]
    .map((key) => mergeItem(heldByKey.get(key), addedByKey.get(key)))
    .filter((item) => item !== undefined);
}

function byKeys(items: YamlNode[], keys: readonly string[]): Map<string, YamlNode> {
  const found = new Map<string, YamlNode>();
  for (const item of items) {
    if (isNull(item) || isEmptyCollection(item)) continue;
    if (child(item, keys[0]!) === undefined)
      throw errorAt(item, `this item has no "${keys[0]}", by which its list is merged`);
    const key = keys.map((name) => textOf(child(item, name)) || (name === 'protocol' ? 'TCP' : '')).join('\0');
    if (found.has(key))
      throw errorAt(item, `keelson does not support patching a list in which two items share a "${keys[0]}"`);
    found.set(key, item);
  }
  return found;
}
