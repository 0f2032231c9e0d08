import type { Client } from '../client/client.js';
import { Definition } from '../client/discovery/find-crd.js';
import { backoffMs, sleep } from '../core/async/sleep.js';
import { isApiError, isUnknownKindError, KeelsonError, TimeoutError } from '../core/errors.js';
import { formatGroupKind, type Kind, parseGroupKind } from '../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { type NotReady, whyNotReady } from '../status/readiness.js';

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

/** The kind that a definition defines, as `groupKindOf` writes it, whether or not any version is served. */
export function definedGroupKindOf(definition: KubeObjectInput): string {
  const { group, names } = (definition['spec'] ?? {}) as DefinitionSpec;
  return formatGroupKind({ group: String(group), kind: String(names?.kind) });
}

/** Whether a kind that is not served still has a definition. A user who may not list definitions cannot rule it out. */
export async function mayBeDefined(kube: Client, groupKind: string, signal: AbortSignal): Promise<boolean> {
  const { group } = parseGroupKind(groupKind);
  // A definition's group must have a dot in it.
  if (!group.includes('.')) return false;
  try {
    const { items } = await kube.list(Definition, { metadataOnly: true, signal });
    for (const { metadata } of items.filter(({ metadata }) => metadata.name.endsWith(`.${group}`))) {
      const definition = await kube.find(Definition, { name: metadata.name, signal });
      if (definition !== undefined && definedGroupKindOf(definition) === groupKind) return true;
    }
    return false;
  } catch (error) {
    if (isApiError(error, 'Forbidden')) return true;
    throw error;
  }
}

/** The names and other metadata of all objects of a live definition's kind, or `undefined` if they cannot be listed. */
export async function objectsDefinedBy(
  kube: Client,
  definition: KubeObject,
  signal: AbortSignal,
): Promise<KubeObject[] | undefined> {
  const [served] = definedKindsOf(definition);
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
