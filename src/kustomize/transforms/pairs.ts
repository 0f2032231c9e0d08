import { errorAt } from '../../yaml/nodes.js';
import type { LabelConfig } from '../config/shapes.js';
import { mergeSpecs, type TransformerConfig } from '../config/transformer-config.js';
import { type FieldSpec, fieldSpecs, visitFields } from '../field-spec.js';
import { describeType, isNull, setString } from '../tree.js';
import type { Transform } from './transform.js';

/** Labels and annotations. */
export function addPairs(pairs: ReadonlyMap<string, string>, specs: readonly FieldSpec[]): Transform {
  return (resources) => {
    for (const resource of pairs.size > 0 ? resources : []) {
      visitFields(resource, specs, 'mapping', (field, _, name) => {
        if (isNull(field)) return;
        if (field.type !== 'mapping') throw errorAt(field, `${name} must be a mapping, not ${describeType(field)}`);
        pairs.forEach((value, key) => setString(field, key, value));
      });
    }
  };
}

/** One item of `labels`. */
export function addLabels(
  { pairs, fields, includeSelectors, includeTemplates, place }: LabelConfig,
  config: TransformerConfig,
): Transform {
  const own = fieldSpecs([''], ['metadata/labels'], 'create');
  const standard = includeSelectors
    ? config.commonLabels
    : [...config.labels, ...(includeTemplates ? config.templateLabels : []), ...own];
  return addPairs(pairs, mergeSpecs(fields, standard, place));
}
