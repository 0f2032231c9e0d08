// kustomize's `TransformerConfig`: the field specs that a build starts with, and those that `configurations` adds.
import { addToGroup } from '../../core/json/data.js';
import { errorAt, type Place, type YamlNode } from '../../yaml/nodes.js';
import { sortByGvk } from '../order.js';
import type { FieldSpec } from '../resource/field-spec.js';
import { matchesGvk, sameGvk } from '../resource/resource-id.js';
import { DEFAULT_FIELD_SPECS, SPEC_SECTIONS, type SpecSection } from '../tables/field-specs.js';
import { DEFAULT_NAME_REFERENCES, type NameReference } from '../tables/name-references.js';
import { listOf, record } from './decode.js';
import { fieldSpec, GVK } from './shapes.js';

/** For each built-in transformer, the fields that it acts on. */
export type TransformerConfig = Readonly<Record<SpecSection, readonly FieldSpec[]>> & {
  readonly nameReference: readonly NameReference[];
};

function bySection<Value>(valueFor: (section: SpecSection) => Value): Record<SpecSection, Value> {
  return Object.fromEntries(SPEC_SECTIONS.map((section) => [section, valueFor(section)])) as Record<SpecSection, Value>;
}

export const DEFAULT_CONFIG: TransformerConfig = {
  ...bySection((section) => sortByGvk(DEFAULT_FIELD_SPECS[section])),
  nameReference: sortByGvk(DEFAULT_NAME_REFERENCES),
};

export const EMPTY_CONFIG: TransformerConfig = { ...bySection(() => []), nameReference: [] };

const configurationFile = record({
  ...bySection(() => listOf(fieldSpec)),
  nameReference: listOf(record({ ...GVK, fieldSpecs: listOf(fieldSpec) })),
});

export function decodeConfiguration(node: YamlNode | undefined, place: Place): TransformerConfig {
  const config = configurationFile(node, { field: 'a configurations file', parent: place, strict: true });
  return { ...bySection((section) => sortByGvk(config[section])), nameReference: sortByGvk(config.nameReference) };
}

/**
 * Merges two configurations, as kustomize's `TransformerConfig.Merge` does. If they disagree on a field's `create`, the
 * error names the place `cause`.
 *
 * The order matters. Each section is sorted with the narrowest kinds first, and a spec is dropped if it covers an
 * earlier one. So merging into `EMPTY_CONFIG` drops a default for all kinds that a user's spec repeats for one kind.
 */
export function mergeConfigs(base: TransformerConfig, added: TransformerConfig, cause: Place): TransformerConfig {
  // Most kustomizations have only the defaults, and so most merges have nothing to do.
  if (added === base || added === EMPTY_CONFIG) return base;
  if (base === EMPTY_CONFIG && added === DEFAULT_CONFIG) return added;

  const nameReference = [...base.nameReference];
  for (const reference of added.nameReference) {
    const index = nameReference.findIndex((known) => sameGvk(known, reference));
    const known = nameReference[index];
    if (known === undefined) nameReference.push(reference);
    else if (known !== reference)
      nameReference[index] = { ...known, fieldSpecs: mergeSpecs(known.fieldSpecs, reference.fieldSpecs, cause) };
  }
  const merged = bySection((section) => {
    const [known, specs] = [base[section], added[section]];
    if (specs === known || specs.length === 0) return known;
    if (known.length === 0 && specs === DEFAULT_CONFIG[section]) return specs;
    const all = mergeSpecs(known, specs, cause);
    return all.length === known.length ? known : sortByGvk(all);
  });
  return { ...merged, nameReference: sortByGvk(nameReference) };
}

/** Appends the added specs, except each that is the same as an earlier one, or is for more kinds than that one. */
export function mergeSpecs(base: readonly FieldSpec[], added: readonly FieldSpec[], cause: Place): FieldSpec[] {
  const merged = [...base];
  const byPath = new Map<string, FieldSpec[]>();
  for (const spec of base) addToGroup(byPath, spec.path, spec);
  for (const spec of added) {
    const known = byPath.get(spec.path)?.find((each) => matchesGvk(spec, each));
    if (known === undefined) {
      merged.push(spec);
      addToGroup(byPath, spec.path, spec);
    } else if (known.create !== spec.create)
      throw errorAt(cause, `two field specs for ${spec.path} disagree on "create"`);
  }
  return merged;
}
