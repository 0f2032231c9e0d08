// Puts one object back as it was before a run changed it.
import type { Client } from '../../client/client.js';
import { retryOnConflict } from '../../core/async/retry-on-conflict.js';
import { isApiError, KeelsonError } from '../../core/errors.js';
import { jsonEqual, type JsonObject } from '../../core/json/data.js';
import { type FieldPath, valueAt, withValueAt } from '../../core/json/field-path.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import type { JsonPatchOperation } from '../../patch/json-patch.js';
import { CLIENT_SIDE_MANAGER } from '../client-side/last-applied.js';
import { recreate } from '../recreate.js';
import type { ApplierOptions } from '../run/applied.js';
import type { RunContext } from '../run/run.js';
import type { Update } from './journal.js';
import { entriesOf, guidesFor, haveSameOwners, isOwnEntry, undoOwnership } from './owners.js';
import { losesClaims } from './stateful-set.js';
import { describeRemoval, isTakenOver, TAKEN_OVER } from './taken-over.js';
import { undoWrite } from './undo-fields.js';

const REPLICAS = ['spec', 'replicas'];
const SET_BY_SERVER = new Set(['uid', 'resourceVersion', 'generation', 'managedFields', 'creationTimestamp']);

export interface Restored {
  /** The object just before and just after it was restored. They are the same if nothing was left to undo. */
  from: KubeObject;
  object: KubeObject;
  /** The fields that stay as another writer has set them. */
  left: FieldPath[];
  /** Whether a StatefulSet keeps its new size, since its controller would otherwise delete claims. */
  keepsReplicas: boolean;
}

/** Gives the reason instead, if the object is no longer this run's to restore. `seen` is its latest known state. */
export async function restore(
  run: RunContext,
  update: Update,
  seen: KubeObject,
  options: ApplierOptions,
): Promise<Restored | string> {
  const { signal } = run;
  const kube = run.clientFor(update.item);
  try {
    const restored = await retryOnConflict<Restored | string>(signal, async (conflict) => {
      const current = conflict === undefined ? seen : await kube.get<KubeObject>(seen, { signal });
      if (current.metadata.uid !== seen.metadata.uid) return () => describeRemoval(current);
      if (isTakenOver(update, current, options.fieldManager)) return () => TAKEN_OVER;
      return () => restoreValues(run, update, current, options);
    });
    return typeof restored === 'string'
      ? restored
      : await restoreOwners(kube, update, restored, options.fieldManager, signal);
  } catch (error) {
    if (isApiError(error, 'NotFound')) return describeRemoval(undefined);
    throw error;
  }
}

async function restoreValues(
  run: RunContext,
  update: Update,
  current: KubeObject,
  { fieldManager, deletion = {} }: ApplierOptions,
): Promise<Restored> {
  const { item, before, after } = update;
  const guides = guidesFor({ before, after, current }, fieldManager);
  const versions = {
    before: contentOf(before, update),
    after: contentOf(after, update),
    current: current as JsonObject,
  };
  const write = { fieldManager: fieldManager ?? CLIENT_SIDE_MANAGER, statusWarning: false, signal: run.signal };

  const send = async (keepsWhole: boolean): Promise<Restored> => {
    const { object: undone, left } = undoWrite(versions, guides, keepsWhole);
    const keepsReplicas = losesClaims(current, undone);
    const wanted = keepsReplicas ? withValueAt(undone, REPLICAS, valueAt(current, REPLICAS)!) : undone;
    const restoredAs = (object: KubeObject): Restored => ({ from: current, object, left, keepsReplicas });
    if (jsonEqual(wanted, versions.current)) return restoredAs(current);
    try {
      const json = patchTo(wanted, versions.current);
      return restoredAs(await run.clientFor(item).patch(current, { ...write, json }));
    } catch (error) {
      if (!isApiError(error, 'Invalid')) throw error;
      if (!keepsWhole && !jsonEqual(undone, undoWrite(versions, guides, true).object)) return send(true);
      if (before.metadata.uid === after.metadata.uid) throw error;
      // The run deleted the object and made it anew, since it could not be changed in place, and the same holds now.
      const old = contentOf(wanted, update) as KubeObjectInput;
      return restoredAs(await recreate(run, item, current, old, { write, deletion }));
    }
  };
  return send(false);
}

/** An object without what the server or a controller writes. A manifest may set the status of a kind that has no subresource for it. */
function contentOf({ status, metadata, ...rest }: JsonObject, { item }: Update): JsonObject {
  const authored = Object.entries(metadata as JsonObject).filter(([key]) => !SET_BY_SERVER.has(key));
  const hasStatus = 'status' in item.target && status !== undefined;
  return { ...rest, ...(hasStatus && { status }), metadata: Object.fromEntries(authored) };
}

/**
 * A JSON patch that sets whole top-level fields, since a merge patch cannot write a null. It needs the same right as an
 * apply, where a PUT would need another. `metadata` carries the `resourceVersion` on which it is conditional.
 */
function patchTo(wanted: JsonObject, current: JsonObject): JsonPatchOperation[] {
  return Object.keys({ ...current, ...wanted })
    .filter((key) => key === 'metadata' || !jsonEqual(wanted[key], current[key]))
    .flatMap((key) => {
      const path = `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
      // A removal follows an addition, so that it meets a conflict, and not a missing field, if another writer was quicker.
      const addition = { op: 'add', path, value: wanted[key] ?? null } as const;
      return Object.hasOwn(wanted, key) ? [addition] : [addition, { op: 'remove', path } as const];
    });
}

/** A second write is needed, since the server gives the fields that a write changes to its manager, whatever it says of them. */
async function restoreOwners(
  kube: Client,
  { before, after }: Update,
  restored: Restored,
  fieldManager: string | undefined,
  signal: AbortSignal,
): Promise<Restored | string> {
  const { from, object } = restored;
  const time = entriesOf(object).find((entry) => entry.operation === 'Update' && isOwnEntry(entry, fieldManager))?.time;
  try {
    return await retryOnConflict<Restored | string>(signal, async (conflict) => {
      const latest = conflict === undefined ? object : await kube.get<KubeObject>(object, { signal });
      if (latest.metadata.uid !== object.metadata.uid) return () => describeRemoval(latest);
      const current = undoOwnership(
        { before: entriesOf(from), after: entriesOf(object), current: entriesOf(latest) },
        time,
      );
      const wanted = undoOwnership({ before: entriesOf(before), after: entriesOf(after), current }, time);
      if (haveSameOwners(wanted, entriesOf(latest))) return () => ({ ...restored, object: latest });
      // The server ignores an empty list, and takes a list of one empty entry as the request to clear them all.
      const managedFields = wanted.length === 0 ? [{}] : wanted;
      const merge = { metadata: { managedFields, resourceVersion: latest.metadata.resourceVersion } };
      return async () => ({ ...restored, object: await kube.patch<KubeObject>(latest, { merge, signal }) });
    });
  } catch (error) {
    if (!isApiError(error) || error.reason === 'NotFound') throw error;
    throw new KeelsonError(`its values are restored, but not their field managers: ${error.message}`, { cause: error });
  }
}
