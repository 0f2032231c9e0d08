// The shape of a kustomization file, and of its parts. `kustomization-types.ts` is the same shape for authors in code.
import { anything, type Decoded, flag, integer, listOf, located, mapOf, optional, record, text } from './decode.js';

export const GVK = { group: text, version: text, kind: text };
const ID = { ...GVK, name: text, namespace: text };

export const fieldSpec = record({ ...GVK, path: text, create: flag });

export const selector = record({ ...ID, labelSelector: text, annotationSelector: text });
export type SelectorConfig = Decoded<typeof selector>;

export const PATCH = { path: text, patch: located, target: optional(selector), options: mapOf(flag) };
const patch = record(PATCH);
export type PatchConfig = Decoded<typeof patch>;

const fieldOptions = record({ delimiter: text, index: integer, encoding: text, create: flag });
export type FieldOptions = Decoded<typeof fieldOptions>;

const replacementTarget = record({
  select: optional(selector),
  reject: listOf(selector),
  fieldPaths: listOf(located),
  options: fieldOptions,
});
export type ReplacementTarget = Decoded<typeof replacementTarget>;

export const replacement = record({
  path: text,
  source: optional(record({ ...ID, fieldPath: text, options: fieldOptions })),
  sourceValue: optional(text),
  targets: optional(listOf(replacementTarget)),
});
export type ReplacementConfig = Decoded<typeof replacement>;

const label = record({ pairs: mapOf(text), includeSelectors: flag, includeTemplates: flag, fields: listOf(fieldSpec) });
export type LabelConfig = Decoded<typeof label>;

/** Fields of kustomize that keelson refuses, since leaving them out would change the result. */
export const UNSUPPORTED = {
  buildMetadata: anything,
  components: anything,
  configMapGenerator: anything,
  crds: anything,
  generatorOptions: anything,
  generators: anything,
  helmChartInflationGenerator: anything,
  helmCharts: anything,
  helmGlobals: anything,
  images: anything,
  imageTags: anything,
  openapi: anything,
  patchesJson6902: anything,
  replicas: anything,
  secretGenerator: anything,
  sortOptions: anything,
  transformers: anything,
  validators: anything,
  vars: anything,
};

export const kustomization = record({
  apiVersion: located,
  kind: located,
  metadata: anything,
  resources: listOf(located),
  bases: listOf(located),
  configurations: listOf(located),
  namespace: located,
  namePrefix: text,
  nameSuffix: text,
  labels: listOf(label),
  commonLabels: mapOf(text),
  commonAnnotations: mapOf(text),
  patches: listOf(patch),
  patchesStrategicMerge: listOf(located),
  replacements: listOf(replacement),
  ...UNSUPPORTED,
});
export type KustomizationConfig = Decoded<typeof kustomization>;
