// kustomize ignores an item of a patch that has `$patch: replace`, and one of a list with two merge keys if only one of
// the item and its namesake has the second key. `merge/list-merge.ts` warns of ports, and of items with no key at all.
import { cloneNode, type MappingNode, type SequenceNode, type YamlNode } from '../../yaml/nodes.js';
import { groupByKey, keyOf } from '../merge/associative-list.js';
import { child, isNull, present, sameContent, textOf } from '../resource/tree.js';
import type { Loss, ObjectSuspicions } from './suspicions.js';

export function mayBeIgnored(item: YamlNode, keys: readonly string[]): boolean {
  return (hasOtherSecondKey(keys) || directiveOf(item) === 'replace') && keyOf(item, keys[0]) !== '';
}

/** Whether a list has a second merge key other than a port's `protocol`. */
function hasOtherSecondKey(keys: readonly string[]): boolean {
  return keys.length > 1 && keys[1] !== 'protocol';
}

/**
 * Called before a patch is merged into an associative list, whose items are identified by `keys`. The result is to be
 * called after the merge.
 */
export function suspectIgnoredItems(
  list: SequenceNode,
  patch: SequenceNode,
  keys: readonly string[],
  about: ObjectSuspicions,
): () => void {
  const [first, second] = keys;
  const mayLackKey = hasOtherSecondKey(keys);
  // The merge takes the directives and the nodes out of a patch's items.
  const doubtful = patch.items.filter((item) => mayBeIgnored(item, keys)).map((item) => cloneNode(item) as MappingNode);
  return () => {
    if (doubtful.length === 0) return;
    const merged = new Map(
      [...groupByKey(list.items, first!)].map(([key, items]) => [key, groupByKey(items, second ?? first!)]),
    );
    for (const wanted of doubtful) {
      const namesakes = merged.get(keyOf(wanted, first));
      const own = keyOf(wanted, second ?? first);
      const halfKeyed = own === '' ? namesakes?.values().next().value : namesakes?.get('');
      const [target, twin] = namesakes?.get(own) ?? (mayLackKey ? halfKeyed : undefined) ?? [];
      // Only keelson's corrected merge leaves two items with the same keys, and it ignores none.
      if (target === undefined || twin !== undefined || !isStillIgnored(wanted, target, target)) continue;
      const isReplacing = directiveOf(wanted) === 'replace' && keyOf(target, second ?? first) === own;
      const lacksKey = mayLackKey && (own === '' || keyOf(target, second) === '');
      if (!isReplacing && !lacksKey) continue;
      const before = cloneNode(target);
      const loss = lossOf(wanted, target, isReplacing ? undefined : second);
      about.add(target, { confirm: (held) => (isStillIgnored(wanted, before, held) ? [loss] : []) });
    }
  };
}

function directiveOf(item: YamlNode): string {
  return textOf(child(item, '$patch'));
}

/** `lacking` is the second merge key, if the lack of that is the cause. */
function lossOf(item: MappingNode, target: YamlNode, lacking: string | undefined): Loss {
  const [reason, mend] =
    lacking === undefined
      ? [
          '"$patch: replace" does not work on one item',
          'leave that out and set the unwanted fields to null, or use a JSON patch',
        ]
      : keyOf(target, lacking) !== ''
        ? [`it has no "${lacking}"`, `give it the "${lacking}" that the object's item has`]
        : [`the object's item has no "${lacking}"`, 'add that to the object, or use a JSON patch'];
  return { topic: 'ignored', place: item, lost: `this item of the patch is ignored, since ${reason}`, mend };
}

/** Whether the output's item lacks something that the patch asked for, and that no later step has decided anew. */
function isStillIgnored(wanted: MappingNode, before: YamlNode, held: YamlNode): boolean {
  const directive = directiveOf(wanted);
  if (directive === 'delete') return true;
  const dropped = directive === 'replace' && before.type === 'mapping' ? before.entries.keys() : [];
  return [...new Set([...wanted.entries.keys(), ...dropped])].some((key) => {
    const [asked, old, now] = [wanted, before, held].map((item) => present(child(item, key)));
    if (key === '$patch' || (directive === 'replace' ? isSame(asked, now) : covers(now, asked))) return false;
    return isSame(old, now) || (now !== undefined && now.type !== 'scalar' && asked !== undefined);
  });
}

function isSame(a: YamlNode | undefined, b: YamlNode | undefined): boolean {
  return a === undefined ? b === undefined : sameContent(a, b);
}

/** Whether merging `patch` into `node` would change nothing. */
function covers(node: YamlNode | undefined, patch: YamlNode | undefined): boolean {
  if (patch === undefined || isNull(patch)) return present(node) === undefined;
  if (patch.type !== 'mapping' || node?.type !== 'mapping') return sameContent(patch, node);
  return [...patch.entries].every(([key, value]) => covers(node.entries.get(key), value));
}
