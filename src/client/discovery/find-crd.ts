import { type Kind, splitApiVersion } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { canBeCrdGroup, CustomResourceDefinition } from '../../schema/crd.js';
import type { Client } from '../client.js';

/** The CRD of a served kind, or `undefined` for a built-in kind or one of an aggregated API. */
export async function findCrd(kube: Client, kind: Kind, signal: AbortSignal): Promise<KubeObject | undefined> {
  const { group } = splitApiVersion(kind.apiVersion);
  if (!canBeCrdGroup(group)) return undefined;
  const { plural } = await kube.resolve(kind, { signal });
  return kube.find(CustomResourceDefinition, { name: `${plural}.${group}`, signal });
}
