// A PodSpec's `serviceAccount` is a deprecated alias of `serviceAccountName`. The server fills in each from the other,
// so a write that removes only one of them removes nothing, and the Pods keep the account's rights.
import { isJsonObject } from './json/data.js';
import { valueAt, withValueAt } from './json/field-path.js';
import type { KubeObject, KubeObjectInput } from './object.js';
import { podSpecPathOf } from './pod-spec.js';

const NAME = 'serviceAccountName';
const ALIAS = 'serviceAccount';

/**
 * Returns the object with both fields set explicitly, if the apply would otherwise leave the live service account in
 * place. `wasApplied` says whether the previous apply set a field. `none` is the value that removes a field: `null` in
 * a patch, and `''` in a server-side apply.
 */
export function withServiceAccountSpeltOut(
  object: KubeObjectInput,
  live: KubeObject,
  { wasApplied, none }: { wasApplied: (path: readonly string[]) => boolean; none: null | '' },
): KubeObjectInput {
  const path = podSpecPathOf(object);
  const spec = path && valueAt(object, path);
  if (path === undefined || !isJsonObject(spec) || spec[NAME]) return object;
  if (![NAME, ALIAS].some((field) => spec[field] !== undefined || wasApplied([...path, field]))) return object;

  const [wanted, held] = [spec[ALIAS] || none, valueAt(live, [...path, NAME])];
  // Admission gives `default` to a Pod that names no account, and a Pod's account cannot change.
  if (!held || held === wanted || (object.kind === 'Pod' && held === 'default' && !wanted)) return object;
  return withValueAt(object, path, { ...spec, [NAME]: wanted, [ALIAS]: wanted });
}

/** Removes `serviceAccount` if an edit has removed `serviceAccountName` and left the alias as it was in `shown`. */
export function withoutLeftoverAlias(edited: KubeObjectInput, shown: KubeObjectInput): KubeObjectInput {
  const path = podSpecPathOf(edited);
  const spec = path && valueAt(edited, path);
  if (path === undefined || !isJsonObject(spec) || spec[NAME]) return edited;
  const { [ALIAS]: alias, ...rest } = spec;
  return alias && alias === valueAt(shown, [...path, NAME]) ? withValueAt(edited, path, rest) : edited;
}
