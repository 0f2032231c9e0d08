// A replica count leaves the file when an autoscaler takes charge of it. kubectl's client-side apply then resets it.
import { getOwn, isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import { valueAt, withValueAt } from '../../core/json/field-path.js';
import type { KubeObject, KubeObjectInput, ManagedFieldsEntry } from '../../core/object.js';
import { ownedAt } from '../managed-fields.js';
import { ANNOTATION_PATH, SERVER_SIDE_MANAGER } from '../server-side/migration.js';

/** The managers under which a whole manifest is written. A count that one of them owns came from an earlier file. */
const MANIFEST_WRITERS = new Set<string | undefined>([
  'kubectl-client-side-apply',
  'kubectl-create',
  'kubectl-replace',
  'before-first-apply',
  SERVER_SIDE_MANAGER,
]);

/**
 * Gives `modified` with the live value of each count that has left the file and that another writer has set, so that a
 * patch leaves it alone. `resets` says whether a count that nobody else has set is going to be removed.
 */
export function withOthersReplicas(
  modified: KubeObjectInput,
  original: JsonObject | undefined,
  live: KubeObject,
): { modified: KubeObjectInput; resets: boolean } {
  const result = { modified, resets: false };
  for (const path of numbersThatLeft(original?.['spec'], valueAt(modified, ['spec']), ['spec'])) {
    const held = valueAt(live, path);
    const owners = (live.metadata.managedFields ?? []).filter((entry) => ownedAt(entry, path));
    // A custom kind may scale a field of any name.
    const isScaled = owners.some(({ subresource }) => subresource === 'scale');
    // A part of the spec that leaves whole, such as `spec.cache`, takes its `replicas` along.
    const hasParent = path.length === 2 || isJsonObject(valueAt(modified, path.slice(0, -1)));
    if (held === undefined || !(isScaled || (path.at(-1) === 'replicas' && hasParent))) continue;
    if (isScaled || held !== valueAt(original, path) || owners.some(isAnotherWriter))
      result.modified = withValueAt(result.modified, path, held);
    else result.resets = true;
  }
  return result;
}

/** The paths of numbers that the last manifest had and this one omits. A `null` is no omission: it asks for removal. */
function numbersThatLeft(before: Json | undefined, now: Json | undefined, path: string[]): string[][] {
  if (typeof before === 'number') return now === undefined ? [path] : [];
  if (!isJsonObject(before) || (now !== undefined && !isJsonObject(now))) return [];
  return Object.entries(before).flatMap(([key, value]) => numbersThatLeft(value, getOwn(now, key), [...path, key]));
}

function isAnotherWriter(entry: ManagedFieldsEntry): boolean {
  return !MANIFEST_WRITERS.has(entry.manager) && ownedAt(entry, ANNOTATION_PATH) === undefined;
}
