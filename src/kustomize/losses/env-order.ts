// kustomize puts the items that a patch names ahead of all others. The kubelet expands `$(NAME)` in a variable's value
// only if NAME comes earlier in the list.
import type { Place, SequenceNode, YamlNode } from '../../yaml/nodes.js';
import { historyOf } from '../resource/history.js';
import { child, textOf } from '../resource/tree.js';
import { itemsOf, nameOf, positionsOf } from './named-items.js';
import type { Loss, ObjectSuspicions, Show, Suspicion } from './suspicions.js';

class EnvOrder implements Suspicion {
  /** For each variable, the item of the last patch that put it ahead of others that it names, and their names. */
  readonly moves = new Map<string, { place: Place; passed: Set<string> }>();

  *confirm(list: YamlNode, show: Show): Iterable<Loss> {
    const items = itemsOf(list);
    const positions = positionsOf(items);
    for (const [name, later] of forwardReferences(items)) {
      const move = this.moves.get(name);
      const passed = later.filter((each) => move?.passed.has(each));
      if (move === undefined || passed.length === 0) continue;
      const shown = (each: string): string => show(child(items[positions.get(each)!], 'name'));
      const list = (format: (text: string) => string): string => passed.map(shown).map(format).join(' and ');
      yield {
        topic: 'env',
        place: move.place,
        lost: `this patch puts ${shown(name)} ahead of ${list(String)}, so its ${list((each) => `$(${each})`)} will not be expanded`,
        mend: `add ${list((each) => `"- name: ${each}"`)} above it in the patch`,
      };
    }
  }
}

/** For each variable that has any, the names in its value that only a later item defines. */
function forwardReferences(items: readonly YamlNode[]): Map<string, string[]> {
  const references = new Map<string, string[]>();
  let positions: Map<string, number> | undefined;
  items.forEach((item, index) => {
    const value = textOf(child(item, 'value'));
    if (!value.includes('$(')) return;
    positions ??= positionsOf(items);
    // `$$` is an escaped dollar sign.
    const names = Array.from(value.matchAll(/\$(?:\$|\(([^$)]+)\))/g), ([, name]) => name ?? '');
    const later = [...new Set(names)].filter((name) => name !== '' && (positions!.get(name) ?? -1) > index);
    if (later.length > 0) references.set(nameOf(item), later);
  });
  return references;
}

/** Called before a patch is merged into `env`. The result is to be called after the merge. */
export function suspectEnvOrder(list: SequenceNode, patch: SequenceNode, about: ObjectSuspicions): () => void {
  const before = [...list.items];
  const alreadyAhead = forwardReferences(before);
  return () => {
    const ahead = forwardReferences(list.items);
    if (ahead.size === 0) return;
    const existed = positionsOf(before);
    let suspicion = about.find(list, EnvOrder);
    for (const item of patch.items) {
      const name = nameOf(item);
      const earlier = suspicion?.moves.get(name)?.passed;
      const authored = new Set(alreadyAhead.get(name)?.filter((each) => earlier?.has(each) !== true));
      const passed = ahead.get(name)?.filter((each) => existed.has(each) && !authored.has(each)) ?? [];
      if (passed.length === 0) continue;
      if (suspicion === undefined) about.add(list, (suspicion = new EnvOrder()));
      suspicion.moves.set(name, { place: historyOf(item), passed: new Set(passed) });
    }
  };
}
