// The findings of the rule `dangling-reference`.
import { listSome } from '../../../core/suggest.js';
import type { Field } from '../../field.js';
import { type InputObject, MAX_CANDIDATES } from './inventory.js';

export function reportDangling(field: Field, problem: string): void {
  field.subject.report('dangling-reference', field.path, problem);
}

/** Reports that `owner` has no such thing as `field` names, with the nearest of `names`, or else the first few. */
export function reportLacking(
  field: Field,
  owner: InputObject | string,
  what: string,
  names: ReadonlySet<string>,
): void {
  const { secretCopies } = (typeof owner === 'string' ? field : owner.root).subject;
  const known = names.size > MAX_CANDIDATES ? [] : secretCopies.without([...names]);
  const hint = (field.text && field.suggest(known)) || (known.length === 0 ? '' : `; it has ${listSome(known)}`);
  reportDangling(field, `${owner.toString()} has no ${what} ${field.quoted}${hint}`);
}

export function inOtherNamespace(object: InputObject, wanted: string): string {
  const [actual, sought] = [object.namespace, wanted].map((each) => JSON.stringify(each));
  return `${object.toString()} is in the namespace ${actual}, and this looks for it in ${sought}`;
}
