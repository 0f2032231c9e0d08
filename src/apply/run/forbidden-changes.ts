// When an update touches something immutable, the server names a whole mapping, such as a Job's `spec.template`. A
// comparison with the live object finds the fields in it that have changed.
import { type Json, jsonEqual } from '../../core/json/data.js';
import { fieldAt, type FieldPath, formatFieldPath } from '../../core/json/field-path.js';
import { parseQuantity } from '../../core/quantity.js';

const MOST_NAMED = 5;

/** A cause starts with the refused value, which may be long and may hold any words. Its reason comes last. */
const REASON_LENGTH = 200;

/** Whether one of the server's causes says that a field may not change. */
export function isAboutChange(cause: string): boolean {
  const reason = cause.startsWith('Invalid value') ? cause.slice(-REASON_LENGTH).replace(/^.*["}\]]: /s, '') : cause;
  return /\bimmutable\b|updates to .* are forbidden|may not change|cannot change/i.test(reason);
}

/**
 * The first few fields below `path` that `wanted` sets to another value than `live` has. A field that only `live` has may
 * be a default, and does not count. Nor do those that `cause` lists as free to change.
 */
export function forbiddenChanges(live: Json, wanted: Json, path: FieldPath, cause: string): FieldPath[] {
  const exceptions = /\b(?:other than|except) (.*)/.exec(cause)?.[1] ?? '';
  const mutable = new Set(exceptions.replace(/\bspec\.|\[\*\]/g, '').match(/[\w.]+/g));
  const changes = function* (at: FieldPath): Generator<FieldPath> {
    if (mutable.has(formatFieldPath(at.slice(path.length).filter((step) => typeof step === 'string')))) return;
    const [held, value] = [fieldAt(live, at), fieldAt(wanted, at)];
    if (typeof value === 'object' && value !== null && typeof held === 'object' && held !== null) {
      for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) yield* changes([...at, key]);
    } else if (!isSameValue(held, value)) {
      yield at;
    }
  };
  return [...changes(path)].slice(0, MOST_NAMED);
}

/** The server leaves out empty values, and rewrites a quantity: `0.5` becomes `500m`. */
function isSameValue(held: Json | undefined, value: Json | undefined): boolean {
  if (held === undefined || value === undefined || value === null)
    return !value || (typeof value === 'object' && Object.keys(value).length === 0);
  if (typeof held !== 'string' || typeof value === 'object' || typeof value === 'boolean')
    return jsonEqual(held, value);
  try {
    return held === value || parseQuantity(value).toString() === held;
  } catch {
    return false;
  }
}
