import { cloneNode, type YamlNode } from '../../yaml/nodes.js';
import type { BuildContext } from '../context.js';
import { child, isNull, sameContent, textOf } from '../resource/tree.js';
import { hazardIn, mergeCarefully, spared } from './careful-items.js';
import { groupByKey, isSomething, keyOf, type Lists, type MergeItem } from './items.js';
import { mergeAsKustomize } from './lossy-items.js';

const sharesKey = (key: string): string => `two items of this list share a "${key}", and the patch keeps only one`;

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

  warnOfUnspared(lists, context);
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

/** A list that is merged with care may hold other namesakes too, and those go as they do in kustomize. */
function warnOfUnspared({ held, added, keys }: Lists, context: BuildContext): void {
  for (const items of new Set([held, added])) {
    const kept = new Set(spared(items, keys));
    const keptByKey = groupByKey([...kept], keys[0]!);
    for (const item of items.filter((each) => !kept.has(each))) {
      if (!keptByKey.get(keyOf(item, keys[0]))?.some((other) => sameContent(item, other)))
        context.warn(item, `${sharesKey(keys[0]!)}, as in kustomize`);
    }
  }
}

function warnOfLosses({ held, added, keys }: Lists, context: BuildContext): void {
  const warn = (item: YamlNode, text: string): void => context.warn(item, `${text}, as in kustomize`);
  for (const items of new Set([held, added])) {
    for (const [key, group] of groupByKey(items, keys[0]!)) {
      const [first, ...others] = group.filter(isSomething);
      if (first === undefined) continue;
      if (key === '') warn(first, `this item has no "${keys[0]}", so the patch may lose it or other items of its list`);
      const twin = others.find((item) => keyOf(item, keys[1]) === keyOf(first, keys[1]) && !sameContent(item, first));
      if (key !== '' && twin !== undefined) warn(twin, sharesKey(keys[0]!));
    }
  }
  const heldByKey = groupByKey(held === added ? [] : held, keys[0]!);
  for (const item of keys[1] === 'protocol' ? added : []) {
    const protocols = heldByKey.get(keyOf(item, keys[0]))?.map((port) => keyOf(port, 'protocol')) ?? [];
    const own = keyOf(item, 'protocol');
    if (protocols.some((protocol) => (protocol === '') !== (own === '')))
      warn(item, 'only one of this port and its namesake has a protocol, so the patch is ignored or a port is lost');
  }
  const ignored = added.find(
    (item) => textOf(child(item, '$patch')) === 'replace' && heldByKey.has(keyOf(item, keys[0])),
  );
  if (ignored !== undefined)
    warn(ignored, 'this item of the patch is ignored, since "$patch: replace" does not work on one item');
}
