import { compareBytewise } from '../core/json/data.js';
import type { Gvk } from './resource/resource-id.js';
import type { Resource } from './resource/resource.js';

/** Which kinds come before all others, and which after. Rank goes by kind alone, whatever the group. */
export interface KindOrder {
  orderFirst: readonly string[];
  orderLast: readonly string[];
}

export const DEFAULT_ORDER: KindOrder = {
  orderFirst: (
    'Namespace ResourceQuota StorageClass CustomResourceDefinition ServiceAccount PodSecurityPolicy Role ClusterRole ' +
    'RoleBinding ClusterRoleBinding ConfigMap Secret Endpoints Service LimitRange PriorityClass PersistentVolume ' +
    'PersistentVolumeClaim Deployment StatefulSet CronJob PodDisruptionBudget'
  ).split(' '),
  orderLast: ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'],
};

/** kustomize's order for its output. The `~` stand-ins for empty parts sort after any name. */
export function sortResources(resources: readonly Resource[], order: KindOrder): Resource[] {
  const keyed = resources.map((resource) => {
    const { id } = resource;
    // Of all kinds named Namespace, the core one comes first.
    const type =
      id.kind === 'Namespace' && id.group === '' ? '' : `${id.group || '~G'}_${id.version || '~V'}_${id.kind || '~K'}`;
    return { resource, rank: rankOf(id.kind, order), type, place: `${resource.namespace || '~X'}|${id.name || '~N'}` };
  });
  keyed.sort((a, b) => a.rank - b.rank || compareBytewise(a.type, b.type) || compareBytewise(a.place, b.place));
  return keyed.map(({ resource }) => resource);
}

/** kustomize's order for the entries of a transformer's configuration. */
export function sortByGvk<Entry extends Gvk>(entries: readonly Entry[]): Entry[] {
  const keyed = entries.map((entry) => ({
    entry,
    rank: rankOf(entry.kind, DEFAULT_ORDER),
    type: `${entry.group || '~G'}_${entry.version || '~V'}_${entry.kind || '~K'}`,
  }));
  return keyed.sort((a, b) => a.rank - b.rank || compareBytewise(a.type, b.type)).map(({ entry }) => entry);
}

function rankOf(kind: string, { orderFirst, orderLast }: KindOrder): number {
  const last = orderLast.lastIndexOf(kind);
  const first = orderFirst.lastIndexOf(kind);
  return last >= 0 ? last + 1 : first >= 0 ? first - orderFirst.length : 0;
}
