// An object that is too large for the last-applied annotation can only be applied server-side.
import { stringifyGoJson } from '../../core/json/stringify-json.js';
import { type KubeObject, type KubeObjectInput, withoutManagedFields } from '../../core/object.js';
import { appliedBy } from '../managed-fields.js';
import { ANNOTATION_KEEPER } from '../server-side/migration.js';
import { hasLastApplied, LAST_APPLIED } from './last-applied.js';

/** The server's limit on all of an object's annotations together, keys included. */
const MAX_ANNOTATION_BYTES = 262_144;

/**
 * - `too large`: the annotations would not fit, together with those that others have added.
 * - `shrinking`: the object fits now, but the live one does not. No annotation tells which keys to remove.
 * - `shrunk`: it has shrunk before. Only its managers tell it from one that a user chose to apply server-side, which a
 *   client-side apply takes back, as kubectl's does.
 */
export type Oversize = 'too large' | 'shrinking' | 'shrunk';

/** Why an object must go server-side, if it must. `modified` has its last-applied annotation. */
export function oversizeOf(
  modified: KubeObjectInput,
  live: KubeObject | undefined,
  manager: string,
): Oversize | undefined {
  if (overflows({ ...live?.metadata.annotations, ...modified.metadata.annotations })) return 'too large';
  if (live === undefined || hasLastApplied(live) || appliedBy(live, manager) === undefined) return undefined;
  if (appliedBy(live, ANNOTATION_KEEPER) !== undefined) return 'shrunk';
  return looksTooLarge(live) ? 'shrinking' : undefined;
}

/** Whether nothing in a stored object tells that it was too large, as when base64 is shorter than the escaped text. */
export function needsMark(stored: KubeObject): boolean {
  return appliedBy(stored, ANNOTATION_KEEPER) === undefined && !looksTooLarge(stored);
}

function looksTooLarge(live: KubeObject): boolean {
  return overflows({ ...live.metadata.annotations, [LAST_APPLIED]: stringifyGoJson(withoutManagedFields(live)) });
}

function overflows(annotations: Record<string, unknown>): boolean {
  const texts = Object.entries(annotations).flat();
  return texts.reduce<number>((sum, text) => sum + Buffer.byteLength(String(text)), 0) > MAX_ANNOTATION_BYTES;
}
