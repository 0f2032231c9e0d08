// kustomize's "legacy" sort order (`SortOrderTransformer`).
import { compareBytewise } from '../core/json/data.js';
import type { Gvk } from './resource/resource-id.js';
import type { Resource } from './resource/resource.js';

/** The kinds that go before all others, and those that go after. A kind is matched by name, whatever its group. */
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

/** Sorts the output by kind, then group and version, namespace and name. An empty part sorts last, as `~` does. */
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

/** Sorts the field specs of a `TransformerConfig` as kustomize does, which decides the order in which they apply. */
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
