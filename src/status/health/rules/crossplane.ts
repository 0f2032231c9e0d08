// Crossplane and its providers. A composite resource has a group of its author's choice, and the conventions read it.
import { expects, failsOn, firstVerdict, type KindTable, requires } from '../checks.js';
import { byConvention, requiresStatus } from '../conventions/by-convention.js';
import type { Health } from '../health.js';
import type { Report } from '../report.js';

export const CROSSPLANE: KindTable = {
  'pkg.crossplane.io': {
    'Provider Configuration Function': [requires('Installed', 'Healthy')],
    // Crossplane 2 splits a revision's Healthy condition in two.
    '*Revision': [expects('RevisionHealthy', 'RuntimeHealthy'), requiresStatus],
  },
  'apiextensions.crossplane.io': { CompositeResourceDefinition: [requires('Established'), expects('Offered')] },
  'apiextensions.crossplane.io protection.crossplane.io': { '*Usage': [requires('Ready')] },
  'ops.crossplane.io': { Operation: [failsOn('Succeeded=False'), requires('Succeeded')] },
  'stacks.crossplane.io': { '*StackInstall': [requiresStatus] },
  '*.crossplane.io *.upbound.io': { '*': [managedResource] },
};

/** A managed resource stays Ready when a change to it is refused: only Synced and LastAsyncOperation tell of that. */
function managedResource(report: Report): Health | undefined {
  const isManaged = report.spec('forProvider') !== undefined || report.condition('Synced') !== undefined;
  if (!isManaged) return byConvention(report);
  return firstVerdict([expects('Synced', 'LastAsyncOperation'), requires('Ready')], report);
}
