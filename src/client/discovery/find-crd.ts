import { type Kind, splitApiVersion } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import type { Client } from '../client.js';

export const Definition: Kind = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };

/** The definition of a served kind, if it has one. */
export async function findDefinition(kube: Client, kind: Kind, signal: AbortSignal): Promise<KubeObject | undefined> {
  const { group } = splitApiVersion(kind.apiVersion);
  // A definition's group must have a dot in it.
  if (!group.includes('.')) return undefined;
  const { plural } = await kube.resolve(kind, { signal });
  return kube.find(Definition, { name: `${plural}.${group}`, signal });
}
