// keelson's merge for the lists in which kustomize loses data: ports that share a number, ports with no protocol, and
// env entries that build on an earlier one of the same name, as in `PATH=$(PATH):/bin`. Items come out in kustomize's
// order. With `bugCompatible`, only `kustomize-list-merge.ts` is used.
import type { YamlNode } from '../../yaml/nodes.js';
import type { Difference } from '../differences.js';
import { child, textOf } from '../resource/tree.js';
import {
  groupByKey,
  hasContent,
  keyOf,
  type AssociativeLists,
  type MergeItem,
  usesSecondKey,
} from './associative-list.js';

/** The entry of `DIFFERENCES` that may apply to these lists, or `undefined` if kustomize's own merge is to be used. */
export function differenceIn(lists: AssociativeLists): Difference | undefined {
  const { targetItems, patchItems, keys } = lists;
  const groups = [targetItems, patchItems].flatMap((items) => [...groupByKey(items, keys[0]!).values()]);
  if (groups.some(([item]) => keyOf(item!, keys[0]) === '')) return undefined;
  if (keys[1] !== 'protocol')
    return keys[0] === 'name' && groups.some((group) => chainOf(group).length > 1) ? 'chainedEnv' : undefined;
  if (keys[0] === 'containerPort' && groups.some((group) => new Set(group.map(protocolOf)).size < group.length))
    return 'sharedPort';
  return usesSecondKey(lists) && [...targetItems, ...patchItems].some((item) => keyOf(item, 'protocol') === '')
    ? 'portProtocol'
    : undefined;
}

export function mergeCorrected(lists: AssociativeLists, mergeItem: MergeItem): YamlNode[] {
  const { keys } = lists;
  const isPorts = keys[1] === 'protocol';
  const targetItems = lists.targetItems === lists.patchItems ? [] : survivingItems(lists.targetItems, keys);
  const patchItems = survivingItems(lists.patchItems, keys);
  const targetByKey = groupByKey(targetItems, keys[0]!);
  const patchByKey = groupByKey(patchItems, keys[0]!);

  const patches = new Map<YamlNode, YamlNode>();
  const leading: [target: YamlNode | undefined, patch: YamlNode][] = [];
  const staysPut = usesSecondKey(lists);
  for (const item of patchItems) {
    const sameKey = targetByKey.get(keyOf(item, keys[0])) ?? [];
    const free = sameKey.filter((each) => !patches.has(each));
    const isOneOfSeveral = patchByKey.get(keyOf(item, keys[0]))!.length > 1;
    const target = isPorts ? portFor(item, free, isOneOfSeveral) : free.at(isOneOfSeveral ? 0 : -1);
    if (target !== undefined) patches.set(target, item);
    // Items that share a key stay in place, since an env entry must come after the one that it refers to.
    if (target === undefined || (!staysPut && sameKey.length === 1)) leading.push([target, item]);
  }
  const moved = new Set(leading.map(([target]) => target));
  const trailing = targetItems.filter((item) => !moved.has(item)).map((item) => [item, patches.get(item)] as const);
  return [...leading, ...trailing].map(([old, item]) => mergeItem(old, item)).filter(hasContent);
}

/**
 * Removes duplicates from one list. Container ports all stay, and so do env entries that refer to one another. Of any
 * other items that share a key, the last takes the position of the first, as in kustomize.
 */
export function survivingItems(items: YamlNode[], keys: readonly string[]): YamlNode[] {
  if (keys[0] === 'containerPort') return items;
  if (keys[1] === 'protocol')
    return [...new Map(items.map((item) => [`${keyOf(item, keys[0])} ${protocolOf(item)}`, item])).values()];
  const groups = groupByKey(items, 'name');
  const chained = new Set(
    [...groups.values()]
      .map(chainOf)
      .filter((chain) => chain.length > 1)
      .flat(),
  );
  return items.flatMap((item) => {
    const group = groups.get(keyOf(item, 'name'))!;
    if (chained.has(group.at(-1)!)) return chained.has(item) ? [item] : [];
    return item === group[0] ? [group.at(-1)!] : [];
  });
}

/** Of env entries with one name, the last one, and those before it that its value depends on through `$(NAME)`. */
function chainOf(sameKey: YamlNode[]): YamlNode[] {
  const refersBack = (item: YamlNode): boolean => textOf(child(item, 'value')).includes(`$(${keyOf(item, 'name')})`);
  return sameKey.slice(
    Math.max(
      sameKey.findLastIndex((item) => !refersBack(item)),
      0,
    ),
  );
}

function protocolOf(port: YamlNode): string {
  return keyOf(port, 'protocol') || 'TCP';
}

/** Among the target's ports with the same number, finds the one that an item of the patch refers to. */
function portFor(item: YamlNode, ports: YamlNode[], isOneOfSeveral: boolean): YamlNode | undefined {
  const alike = ports.filter((port) => protocolOf(port) === protocolOf(item));
  if (alike.length > 0) return alike.find((port) => keyOf(port, 'name') === keyOf(item, 'name')) ?? alike[0];
  return keyOf(item, 'protocol') === '' && ports.length === 1 && !isOneOfSeveral ? ports[0] : undefined;
}
