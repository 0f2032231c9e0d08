// A controller writes the `rules` of a ClusterRole that has an `aggregationRule`. An apply that wrote the file's, which
// are usually `[]`, would take away everyone's rights until that controller had caught up.
import type { KubeObject, KubeObjectInput } from '../../core/object.js';

/** Whether a role is aggregated both before and after an apply. `wasApplied` says whether the previous one set a field. */
export function staysAggregated(
  role: KubeObjectInput,
  live: KubeObject,
  wasApplied: (path: readonly string[]) => boolean,
): boolean {
  if (role.kind !== 'ClusterRole' || !role.apiVersion.startsWith('rbac.authorization.k8s.io/')) return false;
  if (!live['aggregationRule']) return false;
  return role['aggregationRule'] === undefined ? !wasApplied(['aggregationRule']) : role['aggregationRule'] !== null;
}
