import { addToGroup } from '../../../core/json/data.js';
import type { Requirement } from '../../../core/selectors/parse-selector.js';
import { meetsAll } from '../../../core/selectors/selector.js';
import type { Field } from '../../field.js';
import { type InputObject, MAX_CANDIDATES } from './inventory.js';

/** An object, with its own labels or those of the Pods that it makes. */
export interface Labelled {
  object: InputObject;
  labels: Record<string, string>;
}

/** Finds the objects that a selector matches, through the rarest label that it asks for. */
export class LabelIndex {
  /** By a scope, and by a scope and a label. An object's scopes are its namespace, and `*`. */
  readonly #groups = new Map<string, Labelled[]>();

  add(object: InputObject, labels: Field): Labelled {
    const entries = labels.parts.map(({ key, text }) => [String(key), text] as const);
    const labelled = { object, labels: Object.fromEntries(entries) };
    for (const scope of [object.namespace, '*']) {
      addToGroup(this.#groups, scope, labelled);
      for (const [key, value] of entries) addToGroup(this.#groups, `${scope} ${key}=${value}`, labelled);
    }
    return labelled;
  }

  /**
   * The matches that are in a namespace, or may be once they are applied. It gives `undefined` if there are too many
   * candidates to try.
   */
  matching(requirements: readonly Requirement[], namespace: string): Labelled[] | undefined {
    const groups = (namespace === '' ? ['*'] : [namespace, '']).map((scope) =>
      requirements
        .filter(({ operator, values }) => operator === 'In' && values.length === 1)
        .map(({ key, values }) => this.#groups.get(`${scope} ${key}=${values[0]}`) ?? [])
        .reduce((rarest, group) => (group.length < rarest.length ? group : rarest), this.#groups.get(scope) ?? []),
    );
    if (groups.some(({ length }) => length > MAX_CANDIDATES)) return undefined;
    return groups.flat().filter(({ labels }) => meetsAll(requirements, labels));
  }
}
