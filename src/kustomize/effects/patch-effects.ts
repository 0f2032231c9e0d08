import { didYouMean, listSome } from '../../core/suggest.js';
import type { MappingNode, Place, YamlNode } from '../../yaml/nodes.js';
import { groupByKey, keyOf } from '../merge/associative-list.js';
import { child, isNull, sameContent, textOf } from '../resource/tree.js';
import type { Effects } from './effects.js';
import { quotableTexts } from './hints.js';

export const UNCHANGED: string = 'this patch changes nothing, since its target already has these values';

/** Follows one strategic merge patch into its targets, and notes whether it and each of its deletions have an effect. */
export class PatchEffects {
  #hasChanged = false;
  /** Whether a deletion has found nothing, which then explains a patch that has changed nothing. */
  #hasMissed = false;
  readonly #selecting = new Set<YamlNode | undefined>();
  readonly #effects: Effects;

  constructor(effects: Effects) {
    this.#effects = effects;
  }

  /** Marks a part of the patch's id, which is not written to the target. */
  onlySelects(node: YamlNode | undefined): void {
    this.#selecting.add(node);
  }

  /** Called before the patch's value for one key is merged. `target` is absent if the patch adds or replaces it. */
  mergingField(target: MappingNode | undefined, key: string, given: YamlNode): void {
    const isDirective = isDeletion(given) || (given.type === 'sequence' && given.items.some(isListDeletion));
    if (!isDirective && !isNull(given)) {
      this.#hasChanged ||= !this.#selecting.has(given) && changesAtOnce(target?.entries.get(key), given);
      return;
    }
    const isFound = target?.entries.has(key) === true;
    const hint = isFound ? '' : didYouMean(key, [...(target?.entries.keys() ?? [])]);
    // Authors write `value: null` beside `valueFrom` just in case, so a null counts only if it looks like a misspelling.
    if (isFound || isDirective || hint !== '')
      this.#note(given, isFound, `the object has no "${key}" here for the patch to delete`, () => hint);
  }

  /** Called before the patch's items are merged into the list under `field`, whose items are identified by `keys`. */
  mergingItems(
    field: string,
    targetItems: readonly YamlNode[],
    patchItems: readonly YamlNode[],
    keys: readonly string[],
  ): void {
    const [key = '', second] = keys;
    const deletions = patchItems.filter((item) => isDeletion(item) && keyOf(item, key) !== '');
    if (deletions.length === 0) return;
    const held = groupByKey(targetItems, key);
    const names = quotableTexts(targetItems.map((item) => child(item, key)));
    for (const item of deletions) {
      const name = keyOf(item, key);
      const own = keyOf(item, second);
      // Ports have a second key, the protocol. `list-merge.ts` warns if only one side has it.
      const isFound = held.get(name)?.some((each) => own === '' || [own, ''].includes(keyOf(each, second))) === true;
      const wanted = `${key} ${JSON.stringify(name)}${own && ` and the ${second} ${JSON.stringify(own)}`}`;
      const problem = `${field} has no item with the ${wanted} for the patch to delete`;
      const others = (): string => (names.length === 0 ? '' : `; it has ${listSome(names)}`);
      this.#note(item, isFound, problem, () => (held.has(name) ? '' : didYouMean(name, names) || others()));
    }
  }

  /** Called with a list's items before and after the patch. An item that was merged in place has reported its fields. */
  mergedItems(before: readonly YamlNode[], after: readonly YamlNode[]): void {
    this.#hasChanged ||=
      before.length !== after.length ||
      before.some((item, index) => item !== after[index] && !sameContent(item, after[index]));
  }

  /** Called once the patch at `place` has been merged into all of its targets. */
  finish(place: Place, hasDeletedObject: boolean): void {
    this.#effects.note(place, hasDeletedObject || this.#hasChanged || this.#hasMissed, UNCHANGED);
  }

  #note(node: YamlNode, isFound: boolean, problem: string, hint: () => string): void {
    if (isFound) this.#hasChanged = true;
    else this.#hasMissed = true;
    this.#effects.note(node, isFound, problem, hint);
  }
}

/** Whether a patch's value is a change by itself. The parts of a collection that is merged are judged one by one. */
function changesAtOnce(existing: YamlNode | undefined, given: YamlNode): boolean {
  if (given.type === 'scalar') return !sameContent(given, existing);
  return existing?.type !== given.type || textOf(child(given, '$patch')) === 'replace';
}

function isDeletion(node: YamlNode): boolean {
  return textOf(child(node, '$patch')) === 'delete';
}

/** An item that holds nothing but `$patch: delete` deletes its whole list. */
function isListDeletion(item: YamlNode): boolean {
  return item.type === 'mapping' && item.entries.size === 1 && isDeletion(item);
}
