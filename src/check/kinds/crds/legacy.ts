// What an update of an old CRD is excused from. Servers still hold CRDs that were made through apiextensions.k8s.io/v1beta1,
// before some of today's rules.
import type { OpenApiSchema } from '../../../schema/open-api.js';
import { SchemaNode } from '../../../schema/schema-node.js';
import { prune } from '../../../schema/structural.js';
import type { Field } from '../../field.js';
import type { LaterRules } from './refuse.js';
import { checkStructure, needsStructure } from './structural-rules.js';

/** The groups of rules that `schema`, in the decoded `crd`, need not keep. There are none in a create. */
export function excusedRules(crd: Field, schema: SchemaNode): ReadonlySet<LaterRules | undefined> {
  const broken = new Set<LaterRules | undefined>();
  if (crd.old === undefined) return broken;
  for (const version of crd.old.at('spec', 'versions').parts) {
    new SchemaNode((version.at('schema', 'openAPIV3Schema').value ?? { type: 'object' }) as OpenApiSchema).walk(
      (node) => {
        checkStructure(node, (_node, _path, _problem, group) => broken.add(group));
        const { default: fallback } = node.schema;
        if (fallback !== undefined && prune(fallback, node.schema, node.isResource).unknownFields.length > 0)
          broken.add('pruned defaults');
      },
    );
  }
  broken.delete(undefined);
  // Pruning needs a structural schema. An apply that does not name `preserveUnknownFields` may leave it true.
  const preserves = crd.at('spec', 'preserveUnknownFields');
  let mustBeStructural = !(preserves.isSet ? preserves : preserves.old!).isTrue;
  schema.walk((node) => (mustBeStructural ||= needsStructure(node)));
  if (mustBeStructural) broken.delete('structural');
  return broken;
}
