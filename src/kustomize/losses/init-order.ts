// kustomize puts the items that a patch names ahead of all others. Init containers run in the order of their list.
import type { Place, SequenceNode, YamlNode } from '../../yaml/nodes.js';
import { historyOf } from '../resource/history.js';
import { child } from '../resource/tree.js';
import { itemsOf, nameOf } from './named-items.js';
import type { Loss, ObjectSuspicions, Show, Suspicion } from './suspicions.js';

class InitOrder implements Suspicion {
  /** The order that the list would have if no patch had moved an existing container. */
  meant: string[] = [];
  /** The order that the last patch left. If the list has another, a JSON patch or a function has chosen it. */
  left: string[] = [];
  /** For each container, the item of the last patch that named it. */
  readonly namedAt = new Map<string, Place>();

  confirm(list: YamlNode, show: Show): Loss[] {
    const items = itemsOf(list);
    const names = items.map(nameOf);
    const swap = firstSwap(names, this.left) === undefined ? firstSwap(names, this.meant) : undefined;
    const place = swap && this.namedAt.get(names[swap[0]]!);
    if (swap === undefined || place === undefined) return [];
    const [moved, passed] = swap.map((index) => show(child(items[index], 'name')));
    return [
      {
        topic: 'initContainers',
        place,
        lost: `this patch makes the init container ${moved} run before ${passed}`,
        mend: `list every init container in the patch in its old order, as in "- name: ${passed}", or reorder them with a JSON patch`,
      },
    ];
  }
}

/** The indexes in `names` of the first two that `order` has the other way round. Names that either lacks are skipped. */
function firstSwap(names: readonly string[], order: readonly string[]): [number, number] | undefined {
  const ranks = new Map(order.map((name, rank) => [name, rank]));
  let previous: number | undefined;
  for (const [index, name] of names.entries()) {
    if (!ranks.has(name)) continue;
    if (previous !== undefined && ranks.get(name)! < ranks.get(names[previous]!)!) return [previous, index];
    previous = index;
  }
  return undefined;
}

/** Called before a patch is merged into `initContainers`. The result is to be called after the merge. */
export function suspectInitOrder(list: SequenceNode, patch: SequenceNode, about: ObjectSuspicions): () => void {
  const before = [...new Set(list.items.map(nameOf))];
  const named = patch.items.map((item) => [nameOf(item), historyOf(item)] as const);
  return () => {
    const after = list.items.map(nameOf);
    let suspicion = about.find(list, InitOrder);
    if (suspicion === undefined) {
      if (firstSwap(after, before) === undefined) return;
      about.add(list, (suspicion = new InitOrder()));
    }
    const isOurs = suspicion.left.length > 0 && firstSwap(before, suspicion.left) === undefined;
    suspicion.meant = withNewNames(isOurs ? withNewNames(suspicion.meant, before) : before, after);
    suspicion.left = after;
    for (const [name, place] of named) suspicion.namedAt.set(name, place);
  };
}

/** Gives `names` in the sequence of `order`. A name that `order` lacks stays behind the one that it follows. */
function withNewNames(order: readonly string[], names: readonly string[]): string[] {
  const known = new Set(order);
  const leading: string[] = [];
  const runs = new Map<string, string[]>();
  let run = leading;
  for (const name of names) {
    if (known.has(name)) runs.set(name, (run = []));
    run.push(name);
  }
  return [...leading, ...order.flatMap((name) => runs.get(name) ?? [])];
}
