// kustomize has no merge keys for a custom kind, so a patch replaces its lists whole. An item that repeats an existing
// name reads as a merge by that name, and the fields that it leaves out are lost.
import { addToGroup } from '../../core/json/data.js';
import { type FieldPath, formatFieldPath } from '../../core/json/field-path.js';
import type { SequenceNode, YamlNode } from '../../yaml/nodes.js';
import { child, isEmptyCollection, present, textOf } from '../resource/tree.js';
import { isDirective } from './directives.js';
import { itemsOf } from './named-items.js';
import type { Loss, ObjectSuspicions, Show, Suspicion } from './suspicions.js';

const MAX_FIELDS_SHOWN = 5;

/** One list that a patch has replaced. A patch that replaces the patch's own list in turn inherits it. */
interface Replaced {
  old: SequenceNode;
  /** The fields that were left out, as `idOf` gives them. One that a later JSON patch removes is no loss. */
  leftOut: Set<string>;
  earlier: Replaced | undefined;
}

class ReplacedList implements Suspicion {
  readonly #key: string;
  readonly last: Replaced;

  constructor(key: string, last: Replaced) {
    this.#key = key;
    this.last = last;
  }

  *confirm(list: YamlNode, show: Show): Iterable<Loss> {
    const fieldsByItem = new Map<YamlNode, string[]>();
    for (let replaced: Replaced | undefined = this.last; replaced !== undefined; replaced = replaced.earlier) {
      for (const [item, path] of leftOutOfItems(replaced.old, list, this.#key)) {
        if (!replaced.leftOut.has(idOf(item, path))) continue;
        const shown = path.map((step) => (typeof step === 'string' ? step : `name=${show(step)}`));
        addToGroup(fieldsByItem, item, formatFieldPath(shown satisfies FieldPath));
      }
    }
    for (const [item, all] of fieldsByItem) {
      const fields = [...new Set(all)];
      const more = fields.length > MAX_FIELDS_SHOWN ? ` and ${fields.length - MAX_FIELDS_SHOWN} more` : '';
      yield {
        topic: 'replaced',
        place: item,
        lost: `this patch replaces the whole list, so ${show(nameNodeOf(item))} loses its ${fields.slice(0, MAX_FIELDS_SHOWN).join(', ')}${more}`,
        mend: 'repeat in the patch all that should stay, or change the list with a JSON patch',
      };
    }
  }
}

/** Called when a patch's list takes the position of `old`, under `key`. */
export function suspectReplacedList(old: SequenceNode, list: SequenceNode, key: string, about: ObjectSuspicions): void {
  const earlier = about.find(old, ReplacedList)?.last;
  const leftOut = new Set(Array.from(leftOutOfItems(old, list, key), ([item, path]) => idOf(item, path)));
  // The same patch may run twice over one object, so the list's place may already be suspected.
  about.forget(list);
  const last = leftOut.size === 0 ? earlier : { old, leftOut, earlier };
  if (last !== undefined) about.add(list, new ReplacedList(key, last));
}

/** The keys, and the names of items, that lead from an item to one of its fields. */
type Steps = (string | YamlNode)[];

function idOf(item: YamlNode, path: Steps): string {
  return JSON.stringify([nameNodeOf(item)!, ...path].map((step) => (typeof step === 'string' ? step : textOf(step))));
}

/** An item's `name`. An embedded object, such as a claim template, has it under `metadata`. */
function nameNodeOf(item: YamlNode): YamlNode | undefined {
  return child(item, 'name') ?? child(child(item, 'metadata'), 'name');
}

function* leftOutOfItems(old: YamlNode, list: YamlNode, key: string): Generator<[item: YamlNode, path: Steps]> {
  const oldByName = byName(old);
  for (const [name, items] of byName(list)) {
    const namesakes = oldByName.get(name);
    // If items share a name, it is unknown which of them the patch has kept, unless it has as many.
    if (namesakes?.length !== items.length) continue;
    for (const [index, item] of items.entries()) {
      const namesake = namesakes[index]!;
      const alternatives = alternativesIn(namesake, item, key);
      for (const path of leftOutOf(namesake, item)) if (!alternatives.includes(path[0] as string)) yield [item, path];
    }
  }
}

function byName(list: YamlNode): Map<string, YamlNode[]> {
  const groups = new Map<string, YamlNode[]>();
  for (const item of itemsOf(list)) {
    const name = textOf(nameNodeOf(item));
    if (name !== '') addToGroup(groups, name, item);
  }
  return groups;
}

/** The fields of an old item that the new one has exchanged for an alternative, and so must not repeat. */
function alternativesIn(old: YamlNode, item: YamlNode, key: string): string[] {
  if (item.type !== 'mapping' || old.type !== 'mapping') return [];
  const [oldKind, kind] = [textOf(child(old, 'kind')), textOf(child(item, 'kind'))];
  const isOtherKind = oldKind !== '' && kind !== '' && oldKind !== kind;
  // A Service and a Secret of one name are not namesakes. A volume has its name and one source.
  if (
    isOtherKind ||
    (/volumes$/i.test(key) && old.entries.size === 2 && item.entries.size === 2 && !sameKeys(old, item))
  )
    return [...old.entries.keys()];
  // An item with a directive gets the warning for that.
  if ([...item.entries.keys()].some(isDirective)) return [...old.entries.keys()];
  return item.entries.has('valueFrom') ? ['value'] : item.entries.has('value') ? ['valueFrom'] : [];
}

function sameKeys(a: YamlNode & { type: 'mapping' }, b: YamlNode & { type: 'mapping' }): boolean {
  return [...a.entries.keys()].every((key) => b.entries.has(key));
}

function* leftOutOf(old: YamlNode, node: YamlNode): Generator<Steps> {
  if (old.type !== 'mapping' || node.type !== 'mapping') return;
  for (const [key, value] of old.entries) {
    const given = node.entries.get(key);
    if (given === undefined) {
      if (present(value) !== undefined && !isEmptyCollection(value)) yield [key];
    } else if (value.type === 'sequence') {
      for (const [item, path] of leftOutOfItems(value, given, key)) yield [key, nameNodeOf(item)!, ...path];
    } else if (key !== 'valueFrom' || value.type !== 'mapping' || given.type !== 'mapping' || sameKeys(value, given)) {
      for (const path of leftOutOf(value, given)) yield [key, ...path];
    }
  }
}
