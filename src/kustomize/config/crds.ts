// kustomize's `crds` field, which adds custom kinds' fields to the transformer configuration.
import { errorAt, type Place, type YamlNode } from '../../yaml/nodes.js';
import { checkDepth } from '../resource/copy-budget.js';
import type { FieldSpec } from '../resource/field-spec.js';
import { child, textOf } from '../resource/tree.js';
import type { NameReference } from '../tables/name-references.js';
import { EMPTY_CONFIG, type TransformerConfig } from './transformer-config.js';

/** Bounds the walk: where each type refers to the next one twice, the number of field paths grows exponentially. */
const MAX_PROPERTIES = 1_000_000;

/**
 * Reads a file under `crds`. Despite the field's name, the file is not a CRD: it maps Go type names to schemas, whose
 * `x-kubernetes-` keys mark the fields that hold labels, annotations, names and references.
 */
export function configFromTypes(types: YamlNode | undefined, place: Place): TransformerConfig {
  if (types?.type !== 'mapping') throw errorAt(place, 'a file under "crds" must be a mapping of type names to schemas');
  const other = [...types.entries.values()].find(({ type }) => type !== 'mapping');
  if (other !== undefined)
    throw errorAt(
      other,
      'a file under "crds" maps type names to schemas; a CustomResourceDefinition belongs under "resources"',
    );

  const marked = {
    'x-kubernetes-annotation': [] as FieldSpec[],
    'x-kubernetes-label-selector': [] as FieldSpec[],
    'x-kubernetes-identity': [] as FieldSpec[],
  };
  const nameReference: NameReference[] = [];
  const propertiesOf = (type: string): ReadonlyMap<string, YamlNode> => {
    const entry = types.entries.get(type);
    const properties = child(child(entry, 'Schema') ?? child(entry, 'schema'), 'properties');
    return properties?.type === 'mapping' ? properties.entries : new Map();
  };
  let visited = 0;
  const visit = (kind: string, open: string[], path: string[]): void => {
    checkDepth(path.length, place);
    for (const [name, property] of propertiesOf(open.at(-1)!)) {
      if (++visited > MAX_PROPERTIES)
        throw errorAt(place, `these types have more than the limit of ${MAX_PROPERTIES} fields`);
      const specAt = (...more: string[]): FieldSpec => ({
        group: '',
        version: '',
        kind,
        path: [...path, name, ...more].join('/'),
        create: false,
      });
      for (const [mark, specs] of Object.entries(marked)) if (child(property, mark) !== undefined) specs.push(specAt());

      const [version, target, key] = ['api-version', 'kind', 'name-key'].map((part) =>
        child(property, `x-kubernetes-object-ref-${part}`),
      );
      if (version !== undefined && target !== undefined) {
        nameReference.push({
          group: '',
          version: textOf(version),
          kind: textOf(target),
          fieldSpecs: [specAt(textOf(key) || 'name')],
        });
      }
      const reference = textOf(child(property, '$ref'));
      if (!open.includes(reference)) visit(kind, [...open, reference], [...path, name]);
    }
  };
  for (const type of types.entries.keys()) {
    if (['apiVersion', 'kind', 'metadata'].every((field) => propertiesOf(type).has(field)))
      visit(type.slice(type.lastIndexOf('.') + 1), [type], []);
  }
  return {
    ...EMPTY_CONFIG,
    commonAnnotations: marked['x-kubernetes-annotation'],
    commonLabels: marked['x-kubernetes-label-selector'],
    namePrefix: marked['x-kubernetes-identity'],
    nameReference,
  };
}
