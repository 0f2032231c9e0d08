// Reads and undoes what a write did to `managedFields`. A rollback that put back only the values would own them under
// another operation than an apply's, and the next server-side apply would conflict with it.
import { jsonEqual, type JsonObject } from '../../core/json/data.js';
import type { KubeObject, ManagedFieldsEntry } from '../../core/object.js';
import { CLIENT_SIDE_MANAGER } from '../client-side/last-applied.js';
import { differenceOfFields, ownedAt, unionOfFields } from '../managed-fields.js';
import { LAST_APPLIED_MANAGER, SERVER_SIDE_MANAGER } from '../server-side/migration.js';
import type { Guides, Versions } from './undo-fields.js';

type Entries = readonly ManagedFieldsEntry[];

export const entriesOf = ({ metadata }: KubeObject): Entries => metadata.managedFields ?? [];

const fieldsOf = (entry: ManagedFieldsEntry | undefined): JsonObject => ownedAt(entry, []) ?? {};

/** The server keeps one entry for each such key. An update's entries also differ by version. */
function keyOf({ manager, operation, subresource = '', apiVersion }: ManagedFieldsEntry): string {
  return JSON.stringify([manager, operation, subresource, operation === 'Update' ? apiVersion : '']);
}

const byKey = (entries: Entries): Map<string, ManagedFieldsEntry> =>
  new Map(entries.map((each) => [keyOf(each), each]));

/** Whether an apply under this field manager, client-side or server-side, may have made an entry. */
export function isOwnEntry({ manager, operation, subresource }: ManagedFieldsEntry, own: string | undefined): boolean {
  if (subresource) return false;
  if (operation === 'Update') return manager === (own ?? CLIENT_SIDE_MANAGER);
  return manager === (own ?? SERVER_SIDE_MANAGER) || manager === LAST_APPLIED_MANAGER;
}

export function guidesFor({ before, after, current }: Versions<KubeObject>, own: string | undefined): Guides {
  const earlier = byKey(entriesOf(before));
  const claims = entriesOf(current)
    .filter((entry) => !isOwnEntry(entry, own))
    .map((entry) => differenceOfFields(fieldsOf(entry), fieldsOf(earlier.get(keyOf(entry)))));
  const layout = [before, after, current].flatMap(entriesOf).map(fieldsOf);
  return { layout: layout.reduce(unionOfFields, {}), claims: claims.reduce(unionOfFields, {}) };
}

/**
 * Takes from each manager what a write gave it, and gives back what the write took. An entry that changes gets `time`,
 * since the rule for a Deployment's stale progress deadline goes by when its template was last written.
 */
export function undoOwnership(versions: Versions<Entries>, time: string | undefined): ManagedFieldsEntry[] {
  const [before, after, current] = [byKey(versions.before), byKey(versions.after), byKey(versions.current)];
  return [...new Map([...before, ...current])].flatMap(([key, entry]) => {
    const [had, got, has] = [fieldsOf(before.get(key)), fieldsOf(after.get(key)), fieldsOf(current.get(key))];
    const fieldsV1 = unionOfFields(differenceOfFields(has, differenceOfFields(got, had)), differenceOfFields(had, got));
    if (Object.keys(fieldsV1).length === 0) return [];
    return jsonEqual(fieldsV1, has) ? entry : { ...entry, fieldsV1, ...(time !== undefined && { time }) };
  });
}

/** Whether two lists of entries give each manager the same fields. */
export function haveSameOwners(a: Entries, b: Entries): boolean {
  const others = byKey(b);
  return a.length === b.length && a.every((entry) => jsonEqual(fieldsOf(entry), fieldsOf(others.get(keyOf(entry)))));
}
