import type { WriteOptions } from '../client/options.js';
import { isApiError, KeelsonError, messageOf } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import type { Given } from '../core/manifest-input.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { isCrd } from '../schema/crd.js';
import { objectsDefinedBy } from './crds.js';
import { type Deletion, timeoutOf } from './options.js';
import { isSetParent } from './prune/apply-set/apply-set.js';
import { contentsOf } from './prune/cascade.js';
import { isVolume, keepAnnotationOf } from './prune/ownership.js';
import { isNamespace, liveItem } from './run/items.js';
import type { RunContext } from './run/run.js';
import { pollObjects, whyNotGone } from './wait/poll-objects.js';

interface RecreateOptions {
  write: WriteOptions;
  deletion: Deletion;
  serverSide?: boolean;
}

/** `recreate` has deleted an object, and neither the new one nor the old one is in its place. */
export class LeftDeletedError extends KeelsonError {}

/** Deletes an object that cannot be changed in place, and creates it anew. If that fails, the old one is put back. */
export async function recreate(
  run: RunContext,
  item: Given,
  live: KubeObject,
  replacement: KubeObjectInput,
  { write, deletion: { wait, ...how }, serverSide }: RecreateOptions,
): Promise<KubeObject> {
  const { signal } = run;
  const kube = run.clientFor(item);
  // The server validates an object before it finds the name taken, so a replacement that is invalid deletes nothing.
  await kube.create(withoutHeldAddresses(replacement, live), { ...write, dryRun: true }).catch((error: unknown) => {
    // The old object may be what uses up the quota.
    const isOverQuota = isApiError(error, 'Forbidden') && error.message.includes('exceeded quota');
    if (!isApiError(error, 'AlreadyExists') && !isOverQuota) throw error;
  });
  const loss = await lossWith(run, live, replacement);
  if (loss !== undefined) throw new KeelsonError(`it is not deleted to be made anew, since ${loss}`);
  if (isNamespace(live) || isVolume(live))
    run.warn(item, 'it is deleted to be made anew, and all that it holds goes with it');
  await kube.delete(live, { ...how, signal });
  // This call already holds a slot of the run's concurrency limit, so the wait must not ask for another.
  const unlimited = { kube, signal, report: (): void => {} };
  const [obstacle] = (
    await pollObjects(unlimited, [liveItem(live)], whyNotGone, { timeoutMs: timeoutOf(wait) })
  ).values();
  if (obstacle !== undefined) throw new LeftDeletedError(`it was deleted to be made anew, but ${obstacle.reason}`);
  try {
    return await (serverSide === true
      ? kube.serverSideApply(replacement, { ...write, fieldManager: write.fieldManager! })
      : kube.create(replacement, write));
  } catch (error) {
    const metadata = { ...live.metadata, resourceVersion: undefined };
    await kube.create({ ...live, metadata }, { fieldManager: write.fieldManager }).catch((second: unknown) => {
      const problem = `it was deleted, and can be neither made anew (${messageOf(error)}) nor put back`;
      throw new LeftDeletedError(`${problem} (${messageOf(second)})`, { cause: error });
    });
    throw error;
  }
}

/** Says what deleting an object would destroy beyond the object itself, such as a CRD's objects, if that forbids it. */
async function lossWith(
  { kube, signal }: RunContext,
  live: KubeObject,
  replacement: KubeObjectInput,
): Promise<string | undefined> {
  if (isSetParent(live) && !isSetParent(replacement))
    return 'it is the parent of an ApplySet, which would be forgotten';
  const inside = isNamespace(live) ? await contentsOf({ kube, signal }, live) : [];
  const kept = (isNamespace(live) || isVolume(live) ? [live, ...inside] : []).find(keepAnnotationOf);
  if (kept !== undefined) return `${qualifiedName(kept)} has the annotation ${keepAnnotationOf(kept)}`;
  if (!isCrd(live)) return undefined;
  const objects = await objectsDefinedBy(kube, live, signal);
  if (objects === undefined) return 'its objects would go with it, and they cannot be listed';
  const [first] = objects;
  return first && `its objects would go with it: ${qualifiedName(first)}${objects.length > 1 ? ' and others' : ''}`;
}

interface Addresses {
  clusterIP?: string | undefined;
  clusterIPs?: string[] | undefined;
  healthCheckNodePort?: number | undefined;
  ports?: { nodePort?: number | undefined }[] | undefined;
}

/** A Service without the node ports and addresses that the live one holds, which would fail a dry run of its creation. */
function withoutHeldAddresses(replacement: KubeObjectInput, live: KubeObject): KubeObjectInput {
  if (live.apiVersion !== 'v1' || live.kind !== 'Service') return replacement;
  const { clusterIPs = [], healthCheckNodePort, ports = [] } = live['spec'] as Addresses;
  const held = new Set([...clusterIPs, healthCheckNodePort, ...ports.map(({ nodePort }) => nodePort)]);
  const unlessHeld = <Value extends string | number>(value: Value | undefined): Value | undefined =>
    value !== 'None' && held.has(value) ? undefined : value;
  const wanted = (replacement['spec'] ?? {}) as Addresses;
  const clusterIP = unlessHeld(wanted.clusterIP);
  const spec: Addresses = {
    ...wanted,
    clusterIP,
    clusterIPs: clusterIP === undefined ? undefined : wanted.clusterIPs,
    healthCheckNodePort: unlessHeld(wanted.healthCheckNodePort),
    ports: Array.isArray(wanted.ports)
      ? wanted.ports.map((port) => ({ ...port, nodePort: unlessHeld(port?.nodePort) }))
      : wanted.ports,
  };
  return { ...replacement, spec };
}
