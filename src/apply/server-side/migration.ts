// Migration from client-side to server-side apply. It leaves the same field managers as kubectl's (client-go's csaupgrade).
import type { Client } from '../../client/client.js';
import type { ServerSideApplyOptions } from '../../client/options.js';
import { retryOnConflict } from '../../core/async/retry-on-conflict.js';
import type { JsonObject } from '../../core/json/data.js';
import type { KubeObject, ManagedFieldsEntry } from '../../core/object.js';
import { hasLastApplied, LAST_APPLIED } from '../client-side/last-applied.js';
import { appliedBy, managersOf, ownedAt, unionOfFields } from '../managed-fields.js';

/** For this manager alone, the server keeps the last-applied annotation current, so client-side apply can resume. */
export const SERVER_SIDE_MANAGER: string = 'kubectl';
/** This manager owns the last-applied annotation, which the next server-side apply would otherwise remove. */
export const LAST_APPLIED_MANAGER: string = 'kubectl-last-applied';

export const ANNOTATION_PATH: readonly string[] = ['metadata', 'annotations', LAST_APPLIED];

/**
 * Gives the fields of client-side applies to the manager that has just applied server-side. It says whether there were
 * any, in which case the object must be applied once more, to remove those that it no longer lists.
 */
export async function migrateToServerSide(
  kube: Client,
  applied: KubeObject,
  { fieldManager, signal }: ServerSideApplyOptions,
): Promise<boolean> {
  let object = applied;
  if (fieldManager === SERVER_SIDE_MANAGER && hasLastApplied(object) && annotationOwners(object, 'Apply').size === 0) {
    const { apiVersion, kind, metadata } = object;
    const { name, namespace, uid } = metadata;
    const annotations = { [LAST_APPLIED]: metadata.annotations![LAST_APPLIED] };
    object = await kube.serverSideApply(
      { apiVersion, kind, metadata: { name, namespace, uid, annotations } },
      { fieldManager: LAST_APPLIED_MANAGER, signal },
    );
  }
  const clientSide = annotationOwners(object, 'Update');
  if (clientSide.size === 0) return false;
  await rewriteManagers(kube, object, signal, (current) => merged(current, clientSide, fieldManager));
  return true;
}

/** Whether `migrateToServerSide` may find anything to do. */
export function needsMigration(object: KubeObject): boolean {
  const lacksLastAppliedManager = hasLastApplied(object) && annotationOwners(object, 'Apply').size === 0;
  return lacksLastAppliedManager || annotationOwners(object, 'Update').size > 0;
}

/** Adds a `kubectl-last-applied` manager entry though the annotation is gone, so that later applies stay server-side. */
export function addLastAppliedManager(
  kube: Client,
  object: KubeObject,
  signal: AbortSignal | undefined,
): Promise<void> {
  const fieldsV1 = ANNOTATION_PATH.reduceRight((inner, name) => ({ [`f:${name}`]: inner }), {});
  const { apiVersion } = object;
  const entry = { manager: LAST_APPLIED_MANAGER, operation: 'Apply', apiVersion, fieldsType: 'FieldsV1', fieldsV1 };
  return rewriteManagers(kube, object, signal, ({ metadata }) => [...(metadata.managedFields ?? []), entry]);
}

function annotationOwners(object: KubeObject, operation: 'Apply' | 'Update'): Set<string | undefined> {
  const owners = managersOf(object).filter((entry) => entry.operation === operation && ownedAt(entry, ANNOTATION_PATH));
  return new Set(owners.map(({ manager }) => manager));
}

/** Folds the client-side managers' fields into `manager`. Those of another API version may have other paths, and are dropped. */
function merged(object: KubeObject, clientSide: Set<string | undefined>, manager: string): ManagedFieldsEntry[] {
  const absorbed = managersOf(object).filter((entry) => entry.operation === 'Update' && clientSide.has(entry.manager));
  const own = appliedBy(object, manager);
  const heir = own ?? { manager, operation: 'Apply', apiVersion: object.apiVersion, fieldsType: 'FieldsV1' };
  const fieldsV1 = [heir, ...absorbed]
    .filter(({ apiVersion }) => apiVersion === heir.apiVersion)
    .map((entry) => ownedAt(entry, []) ?? {})
    .reduce<JsonObject>(unionOfFields, {});
  const others = (object.metadata.managedFields ?? []).filter((entry) => entry !== own && !absorbed.includes(entry));
  return [{ ...heir, fieldsV1 }, ...others];
}

async function rewriteManagers(
  kube: Client,
  known: KubeObject,
  signal: AbortSignal | undefined,
  rewrite: (object: KubeObject) => ManagedFieldsEntry[],
): Promise<void> {
  await retryOnConflict(signal, async (conflict) => {
    const object = conflict === undefined ? known : await kube.get(known, { signal });
    const metadata = { managedFields: rewrite(object), resourceVersion: object.metadata.resourceVersion };
    return () => kube.patch(known, { merge: { metadata }, signal });
  });
}
