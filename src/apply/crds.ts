// What apply and prune ask a cluster about CRDs.
import type { Client } from '../client/client.js';
import { poll } from '../core/async/poll.js';
import { isApiError, isUnknownKindError, KeelsonError, TimeoutError } from '../core/errors.js';
import { parseGroupKind } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { canBeCrdGroup, CustomResourceDefinition, definedGroupKindOf, definedKindsOf } from '../schema/crd.js';
import { type NotReady, whyNotReady } from '../status/readiness.js';

const TIMEOUT_MS = 60_000;

/** Whether a kind that is not served may still have a CRD. It is true if the user is forbidden to list CRDs. */
export async function mayHaveCrd(kube: Client, groupKind: string, signal: AbortSignal): Promise<boolean> {
  const { group } = parseGroupKind(groupKind);
  if (!canBeCrdGroup(group)) return false;
  try {
    const { items } = await kube.list(CustomResourceDefinition, { metadataOnly: true, signal });
    for (const { metadata } of items.filter(({ metadata }) => metadata.name.endsWith(`.${group}`))) {
      const crd = await kube.find(CustomResourceDefinition, { name: metadata.name, signal });
      if (crd !== undefined && definedGroupKindOf(crd) === groupKind) return true;
    }
    return false;
  } catch (error) {
    if (isApiError(error, 'Forbidden')) return true;
    throw error;
  }
}

/** The metadata of every custom resource of a live CRD, in all namespaces, or `undefined` if they cannot be listed. */
export async function objectsDefinedBy(
  kube: Client,
  crd: KubeObject,
  signal: AbortSignal,
): Promise<KubeObject[] | undefined> {
  const [served] = definedKindsOf(crd);
  if (served === undefined) return undefined;
  const { apiVersion, kind } = served;
  try {
    const { items } = await kube.list({ apiVersion, kind }, { allNamespaces: true, metadataOnly: true, signal });
    return items.map(({ metadata }) => ({ apiVersion, kind, metadata }));
  } catch (error) {
    if (isApiError(error) || isUnknownKindError(error)) return undefined;
    throw error;
  }
}

/**
 * Waits until the kind that a CRD defines can be used: the CRD is Established, and discovery lists the kind.
 * It polls, since a user who may apply a CRD need not be allowed to watch one.
 */
export async function waitUntilServed(
  kube: Client,
  applied: KubeObject,
  signal: AbortSignal | undefined,
): Promise<void> {
  let reason = 'the server has not answered';
  const error = (): Error => new TimeoutError(`its kind is not served after ${TIMEOUT_MS / 1000} s: ${reason}`);
  const terms = { firstPauseMs: 25, longestPauseMs: 1000, signal, deadline: { ms: TIMEOUT_MS, error } };
  await poll(terms, async (round, pollSignal) => {
    const crd = round === 1 ? applied : await kube.get(applied, { signal: pollSignal });
    const obstacle = whyNotReady(crd) ?? (await whyNotServed(kube, crd, pollSignal));
    if (obstacle === undefined) return true;
    reason = obstacle.reason;
    // A failure counts only after a few rounds, since the first may still show the conditions from before the apply.
    if (obstacle.failed === true && round > 3) throw new KeelsonError(`its kind cannot be served: ${reason}`);
    return undefined;
  });
}

async function whyNotServed(
  kube: Client,
  crd: KubeObject,
  signal: AbortSignal | undefined,
): Promise<NotReady | undefined> {
  try {
    for (const kind of definedKindsOf(crd)) await kube.resolve(kind, { signal });
    return undefined;
  } catch (error) {
    if (isUnknownKindError(error)) return { reason: 'discovery does not list it' };
    throw error;
  }
}
