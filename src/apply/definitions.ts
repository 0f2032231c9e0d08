import type { Client } from '../client/client.js';
import { backoffMs, sleep } from '../core/sleep.js';
import { isUnknownKindError, KeelsonError, TimeoutError } from '../core/errors.js';
import type { Kind } from '../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { type NotReady, whyNotReady } from '../watch/readiness.js';

const TIMEOUT_MS = 60_000;

/** As a file may have it, before the server has checked it. */
interface DefinitionSpec {
  group?: string;
  scope?: string;
  names?: { kind?: string } | null;
  versions?: unknown;
}

export function isDefinition({ apiVersion, kind }: Kind<unknown, unknown>): boolean {
  return kind === 'CustomResourceDefinition' && apiVersion.startsWith('apiextensions.k8s.io/');
}

/** The kind that a definition defines, in each version that it serves. */
export function definedKindsOf(definition: KubeObjectInput): (Kind & { namespaced: boolean })[] {
  const { group, scope, names, versions } = (definition['spec'] ?? {}) as DefinitionSpec;
  return (Array.isArray(versions) ? (versions as ({ name?: string; served?: boolean } | null)[]) : [])
    .filter((version) => version?.served === true)
    .map((version) => ({
      apiVersion: `${group}/${version?.name}`,
      kind: names?.kind ?? '',
      namespaced: scope === 'Namespaced',
    }));
}

/**
 * Waits until the kind that a CustomResourceDefinition defines can be used: it is established, and discovery lists it.
 * It polls, since a user who may apply a definition need not be allowed to watch one.
 */
export async function awaitDefinition(
  kube: Client,
  applied: KubeObject,
  signal: AbortSignal | undefined,
): Promise<void> {
  const deadline = performance.now() + TIMEOUT_MS;
  for (let definition = applied, attempt = 1; ; attempt++) {
    const obstacle = whyNotReady(definition) ?? (await whyNotServed(kube, definition, signal));
    if (obstacle === undefined) return;
    // The first look may be at the conditions of the definition's previous version.
    if (obstacle.failed === true && attempt > 3)
      throw new KeelsonError(`its kind cannot be served: ${obstacle.reason}`);
    if (performance.now() > deadline) {
      throw new TimeoutError(`its kind is not served after ${TIMEOUT_MS / 1000} s: ${obstacle.reason}`);
    }
    await sleep(backoffMs(attempt, 25, 1000), signal);
    definition = await kube.get(applied, { signal });
  }
}

async function whyNotServed(
  kube: Client,
  definition: KubeObject,
  signal: AbortSignal | undefined,
): Promise<NotReady | undefined> {
  try {
    for (const kind of definedKindsOf(definition)) await kube.resolve(kind, { signal });
    return undefined;
  } catch (error) {
    if (isUnknownKindError(error)) return { reason: 'discovery does not list it' };
    throw error;
  }
}
