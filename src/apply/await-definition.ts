import type { Client } from '../client/client.js';
import { backoffMs, sleep } from '../core/abort.js';
import { isUnknownKindError, KeelsonError, TimeoutError } from '../core/errors.js';
import type { KubeObject } from '../core/object.js';
import { type NotReady, whyNotReady } from '../watch/readiness.js';

const TIMEOUT_MS = 60_000;

interface DefinitionSpec {
  group: string;
  names: { kind: string };
  versions: { name: string; served: boolean }[];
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
    const obstacle =
      whyNotReady(definition) ?? (await whyNotServed(kube, definition['spec'] as DefinitionSpec, signal));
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
  spec: DefinitionSpec,
  signal: AbortSignal | undefined,
): Promise<NotReady | undefined> {
  try {
    for (const { name, served } of spec.versions) {
      if (served) await kube.resolve({ apiVersion: `${spec.group}/${name}`, kind: spec.names.kind }, { signal });
    }
    return undefined;
  } catch (error) {
    if (isUnknownKindError(error)) return { reason: 'discovery does not list it' };
    throw error;
  }
}
