import { errorAt } from '../../yaml/nodes.js';
import { type FieldSpec, visitPath } from '../resource/field-spec.js';
import { gvkPattern, matchesGvk } from '../resource/identity.js';
import { describeType, setText } from '../resource/tree.js';
import type { Transform } from './transform.js';

/** The server dictates the form of the first two names, and the `namespace` field sets the third. */
const KEEP_THEIR_NAMES = ['CustomResourceDefinition', 'apiregistration.k8s.io//APIService', 'Namespace'].map(
  gvkPattern,
);

/** `namePrefix` and `nameSuffix`. */
export function addAffix(side: 'prefixes' | 'suffixes', affix: string, specs: readonly FieldSpec[]): Transform {
  return (resources) => {
    for (const resource of resources) {
      const { originalId } = resource;
      if (KEEP_THEIR_NAMES.some((kind) => matchesGvk(kind, originalId))) continue;
      for (const spec of specs) {
        if (!matchesGvk(spec, originalId)) continue;
        if (spec.path === 'metadata/name' && affix !== '') {
          resource[side].push(affix);
          resource.rememberId();
        }
        if (!matchesGvk(spec, resource.id)) continue;
        visitPath(resource, spec.path, spec.create ? 'scalar' : undefined, (field) => {
          if (field.type !== 'scalar')
            throw errorAt(field, `${spec.path} is ${describeType(field)}, so nothing can be added to its text`);
          setText(field, side === 'prefixes' ? affix + field.text : field.text + affix);
        });
      }
    }
  };
}
