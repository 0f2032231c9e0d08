// kustomize ignores an item of a patch that has `$patch: replace`, and one of a list with two merge keys if only one of
// the item and its namesake has the second key. `merge/list-merge.ts` warns of ports, and of items with no key at all.
import { cloneNode, type MappingNode, type SequenceNode, type YamlNode } from '../../yaml/nodes.js';
import { groupByKey, keyOf } from '../merge/associative-list.js';
import { child, isNull, present, sameContent, textOf } from '../resource/tree.js';
import type { Loss, ObjectSuspicions } from './suspicions.js';

/** Called before a patch is merged into an associative list, whose items are identified by `keys`. */
export function suspectIgnoredItems(
  list: SequenceNode,
  patch: SequenceNode,
  keys: readonly string[],
  about: ObjectSuspicions,
): void {
  const [first, second] = keys;
  let byKey: Map<string, YamlNode[]> | undefined;
  for (const item of first === undefined ? [] : patch.items) {
    const isReplacing = textOf(child(item, '$patch')) === 'replace';
    if (item.type !== 'mapping' || keyOf(item, first) === '') continue;
    if (!isReplacing && (second === undefined || second === 'protocol')) continue;
    const namesakes = (byKey ??= groupByKey(list.items, first!)).get(keyOf(item, first)) ?? [];
    const own = keyOf(item, second);
    const halfKeyed = namesakes.find((each) => (keyOf(each, second) === '') !== (own === ''));
    const target = halfKeyed ?? (isReplacing ? namesakes.find((each) => keyOf(each, second) === own) : undefined);
    if (target === undefined) continue;

    const [wanted, before] = [cloneNode(item), cloneNode(target)];
    const [reason, mend] =
      halfKeyed === undefined
        ? [
            '"$patch: replace" does not work on one item',
            'leave that out and set the unwanted fields to null, or use a JSON patch',
          ]
        : own === ''
          ? [`it has no "${second}"`, `give it the "${second}" that the object's item has`]
          : [`the object's item has no "${second}"`, 'add that to the object, or use a JSON patch'];
    const loss: Loss = {
      topic: 'ignored',
      place: wanted,
      lost: `this item of the patch is ignored, since ${reason}`,
      mend,
    };
    about.add(target, { confirm: (held) => (isStillIgnored(wanted, before, held) ? [loss] : []) });
  }
}

/** Whether the output's item lacks something that the patch asked for, and that no later step has decided anew. */
function isStillIgnored(wanted: MappingNode, before: YamlNode, held: YamlNode): boolean {
  const directive = textOf(child(wanted, '$patch'));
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
