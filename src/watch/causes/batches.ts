// Groups the awaited objects so that a few requests explain many of them.
import { addToGroup } from '../../core/json/data.js';
import type { KubeObject } from '../../core/object.js';
import type { LabelSelector } from '../../core/selectors/selector.js';
import { podSelectorOf } from '../../status/current-pods.js';
import type { Scope } from './evidence.js';

/** With more namespaces than this, one list across all of them is cheaper than a list in each. */
export const FEW_NAMESPACES = 8;
/** The label values of this many workloads fit in the 8 kB that proxies allow a URL. */
const LARGEST_BATCH = 100;

export interface Batch {
  scope: Scope;
  objects: KubeObject[];
  /** Matches the Pods of all the objects, and few others. It is absent for objects that have no Pods. */
  podSelector: LabelSelector | undefined;
}

export function batchesOf(objects: readonly KubeObject[], mayCrossNamespaces: boolean): Batch[] {
  const namespaces = new Set(objects.map(({ metadata }) => metadata.namespace));
  const crosses = mayCrossNamespaces && namespaces.size > FEW_NAMESPACES;
  // The Events of a cluster-scoped object are kept in the namespace `default`.
  const scopeOf = ({ metadata }: KubeObject): Scope => (crosses ? undefined : (metadata.namespace ?? 'default'));

  const groups = new Map<string, KubeObject[]>();
  for (const object of objects) {
    const selector = podSelectorOf(object);
    const keys = Object.keys(selector?.matchLabels ?? {}).sort();
    // Selectors with the same keys can be merged. One that has only expressions stays alone.
    const shape = selector === undefined ? null : keys.length > 0 ? keys : object.metadata.uid;
    addToGroup(groups, JSON.stringify([scopeOf(object), shape]), object);
  }
  return [...groups.values()].flatMap((group) => {
    const size = Math.ceil(
      LARGEST_BATCH / Math.max(Object.keys(podSelectorOf(group[0]!)?.matchLabels ?? {}).length, 1),
    );
    return Array.from({ length: Math.ceil(group.length / size) }, (_, index) => {
      const members = group.slice(index * size, (index + 1) * size);
      return { scope: scopeOf(members[0]!), objects: members, podSelector: mergedSelectorOf(members) };
    });
  });
}

function mergedSelectorOf(workloads: readonly KubeObject[]): LabelSelector | undefined {
  const selectors = workloads.map(podSelectorOf);
  if (selectors.length === 1 || selectors[0] === undefined) return selectors[0];
  const matchExpressions = Object.keys(selectors[0].matchLabels!).map((key) => ({
    key,
    operator: 'In',
    values: [...new Set(selectors.map((selector) => selector!.matchLabels![key]!))],
  }));
  return { matchExpressions };
}
