import { addToGroup } from '../../../core/json/data.js';
import type { Requirement } from '../../../core/selectors/parse-selector.js';
import { meetsAll } from '../../../core/selectors/selector.js';
import type { Field } from '../../field.js';
import { type InputObject, MAX_CANDIDATES } from './inventory.js';

/**
 * A thousand selectors that each match a thousand workloads have a million matches, so no index makes this work linear. The
 * selectors of an input share this many tries, beyond the `MAX_CANDIDATES` that each has for itself.
 */
const SPARE_TRIES = 1_000_000;

/** An object, with its own labels or those of the Pods that it makes. */
export interface Labelled {
  object: InputObject;
  labels: Record<string, string>;
}

/** Finds the objects that a selector matches, through the rarest label that it asks for. */
export class LabelIndex {
  /** By a scope, by a scope and a key, and by a scope and a label. An object's scopes are its namespace, and `*`. */
  readonly #groups = new Map<string, Labelled[]>();
  readonly #unchecked = new Set<Field>();
  #spareTries = SPARE_TRIES;

  add(object: InputObject, labels: Field): Labelled {
    const entries = labels.parts.map(({ key, text }) => [String(key), text] as const);
    const labelled = { object, labels: Object.fromEntries(entries) };
    for (const scope of [object.namespace, '*']) {
      addToGroup(this.#groups, scope, labelled);
      for (const [key, value] of entries)
        for (const label of [key, `${key}=${value}`]) addToGroup(this.#groups, `${scope} ${label}`, labelled);
    }
    return labelled;
  }

  /** The matches that are in a namespace, or may be once they are applied. Past the limit, `selector` is `unchecked`. */
  matching(selector: Field, requirements: readonly Requirement[], namespace: string): Labelled[] | undefined {
    const groups = (namespace === '' ? ['*'] : [namespace, '']).flatMap((scope) => this.#rarest(requirements, scope));
    const extraTries = Math.max(sizeOf(groups) - MAX_CANDIDATES, 0);
    if (extraTries <= this.#spareTries) {
      this.#spareTries -= extraTries;
      return groups.flat().filter(({ labels }) => meetsAll(requirements, labels));
    }
    if (!this.#unchecked.has(selector))
      selector.refuse(
        'was not compared with the labels of the input, which has too many selectors as broad',
        'too-many-matches',
      );
    this.#unchecked.add(selector);
    return undefined;
  }

  /** The fewest objects of a scope among which all matches are, as groups that do not overlap. */
  #rarest(requirements: readonly Requirement[], scope: string): Labelled[][] {
    const group = (name: string): Labelled[] => this.#groups.get(name) ?? [];
    return requirements
      .filter(({ operator }) => operator === 'In' || operator === 'Exists')
      .map(({ key, operator, values }) =>
        operator === 'In'
          ? [...new Set(values)].map((value) => group(`${scope} ${key}=${value}`))
          : [group(`${scope} ${key}`)],
      )
      .reduce((rarest, groups) => (sizeOf(groups) < sizeOf(rarest) ? groups : rarest), [group(scope)]);
  }
}

function sizeOf(groups: readonly Labelled[][]): number {
  return groups.reduce((sum, { length }) => sum + length, 0);
}
