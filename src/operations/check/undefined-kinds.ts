import type { ClusterFacts } from '../../apply/check/cluster.js';
import type { Finding } from '../../check/finding.js';
import { groupKindOf, splitApiVersion } from '../../core/kind.js';

/**
 * Makes `no-schema` an error for a kind that the cluster has been asked for, and does not serve. An APIService of the input
 * may come to serve the kinds of the `aggregatedGroups`.
 */
export async function refuseUndefinedKinds(
  findings: readonly Finding[],
  cluster: ClusterFacts,
  aggregatedGroups: ReadonlySet<unknown>,
): Promise<Finding[]> {
  const judged: Finding[] = [];
  for (const finding of findings) {
    const { rule, object, message } = finding;
    const isUndefined =
      rule === 'no-schema' &&
      object !== undefined &&
      cluster.lacks(groupKindOf(object)) &&
      !aggregatedGroups.has(splitApiVersion(object.apiVersion).group);
    if (isUndefined) {
      const advice = /; did you mean .*/.exec(message)?.[0] ?? (await cluster.suggestFor(object));
      const problem = `neither the cluster nor the input defines this kind${advice}`;
      judged.push({ ...finding, severity: 'error', rule: 'removed-api', message: problem });
    } else {
      judged.push(finding);
    }
  }
  return judged;
}
