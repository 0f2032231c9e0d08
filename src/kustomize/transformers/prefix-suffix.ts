// kustomize's `PrefixTransformer` and `SuffixTransformer`.
import { errorAt } from '../../yaml/nodes.js';
import type { Located } from '../config/decode.js';
import type { Effects } from '../effects/effects.js';
import { type FieldSpec, visitPath } from '../resource/field-spec.js';
import type { Transformer } from '../resource/resmap.js';
import { type Gvk, gvkPattern, matchesGvk } from '../resource/resource-id.js';
import { describeType, setText } from '../resource/tree.js';

/**
 * Kinds that get no prefix or suffix. The API server dictates the names of CRDs and APIServices, and a Namespace is
 * renamed by the `namespace` field.
 */
const KEEP_THEIR_NAMES = ['CustomResourceDefinition', 'apiregistration.k8s.io//APIService', 'Namespace'].map(
  gvkPattern,
);

export function keepsItsName(id: Gvk): boolean {
  return KEEP_THEIR_NAMES.some((kind) => matchesGvk(kind, id));
}

/** The transformer for `namePrefix` or for `nameSuffix`. */
export function addPrefixOrSuffix(
  side: 'prefixes' | 'suffixes',
  { text, place }: Located,
  specs: readonly FieldSpec[],
  effects: Effects,
): Transformer {
  return (resources) => {
    let hasWritten = false;
    for (const resource of resources) {
      const { originalId } = resource;
      if (keepsItsName(originalId)) continue;
      for (const spec of specs) {
        if (!matchesGvk(spec, originalId)) continue;
        if (spec.path === 'metadata/name' && text !== '') {
          resource[side].push(text);
          resource.storePreviousId();
        }
        if (!matchesGvk(spec, resource.id)) continue;
        visitPath(resource, spec.path, spec.create ? 'scalar' : undefined, (field) => {
          if (field.type !== 'scalar')
            throw errorAt(field, `${spec.path} is ${describeType(field)}, so nothing can be added to its text`);
          hasWritten = true;
          setText(field, side === 'prefixes' ? text + field.text : field.text + text, text === '' ? field : place);
        });
      }
    }
    if (text !== '') effects.noteFieldSpecs(place, hasWritten, specs, resources);
  };
}
