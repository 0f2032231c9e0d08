import type { KubeObjectInput, ReadonlyInput } from '../core/object.js';

/** Picks objects of a build. `group`, `version`, `kind`, `name` and `namespace` are anchored regular expressions. */
export interface TargetSelector {
  group?: string;
  version?: string;
  kind?: string;
  name?: string;
  namespace?: string;
  labelSelector?: string;
  annotationSelector?: string;
}

/** A field for a transformer to act on, such as `{ kind: 'Widget', path: 'spec/selector', create: true }`. */
export interface FieldSpecInput {
  group?: string;
  version?: string;
  kind?: string;
  path: string;
  create?: boolean;
}

/** A patch, in a file or as text. Without a `target`, it applies to the object that it names. */
export interface PatchInput {
  path?: string;
  patch?: string;
  target?: TargetSelector;
  options?: { allowNameChange?: boolean; allowKindChange?: boolean };
}

/** Copies one field's value to others. */
export interface ReplacementInput {
  /** The one object to copy from. Its fields are matched exactly, and not as regular expressions. */
  source?: Omit<TargetSelector, 'labelSelector' | 'annotationSelector'> & {
    /** By default `metadata.name`. */
    fieldPath?: string;
    options?: { delimiter?: string; index?: number };
  };
  /** A value to copy, in place of a `source`. */
  sourceValue?: string;
  targets: {
    select: TargetSelector;
    reject?: TargetSelector[];
    /** By default `metadata.name`. */
    fieldPaths?: string[];
    options?: { delimiter?: string; index?: number; create?: boolean };
  }[];
}

/** Settings for generated objects. */
export interface GeneratorOptionsInput {
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  disableNameSuffixHash?: boolean;
  immutable?: boolean;
}

/** A ConfigMap or a Secret to generate. Its name gets a hash of its content. */
export interface GeneratorInput {
  name: string;
  namespace?: string;
  /** What to do if a base has an object of this kind and name. With `create`, the default, that is an error. */
  behavior?: 'create' | 'merge' | 'replace';
  /** Each is `key=value`. */
  literals?: string[];
  /** Each is a path, or `key=path`. */
  files?: string[];
  /** Files with a `key=value` on each line. */
  envs?: string[];
  options?: GeneratorOptionsInput;
}

/** A Helm chart to render. It needs the `helm` option. */
export interface HelmChartInput {
  name: string;
  repo?: string;
  version?: string;
  releaseName?: string;
  nameTemplate?: string;
  namespace?: string;
  valuesFile?: string;
  additionalValuesFiles?: string[];
  valuesInline?: Record<string, unknown>;
  /** By default `override`: the inline values win over the file's. */
  valuesMerge?: 'override' | 'merge' | 'replace';
  apiVersions?: string[];
  kubeVersion?: string;
  includeCRDs?: boolean;
  skipHooks?: boolean;
  skipTests?: boolean;
  debug?: boolean;
  devel?: boolean;
}

/**
 * A transformer written as a function. It edits the objects in place, or returns a new list of them. The objects
 * already have their prefix, suffix and namespace, but not yet their name hashes. If the function renames an object, or
 * returns a renamed copy of it, references to that object are updated.
 */
export type TransformerFunction = (
  objects: KubeObjectInput[],
) => void | KubeObjectInput[] | Promise<void | KubeObjectInput[]>;

/** What a `kustomization.yaml` holds. */
export interface Kustomization {
  apiVersion?: string;
  kind?: 'Kustomization' | 'Component';
  metadata?: {
    name?: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
  /** Files of objects, folders with kustomizations of their own, and URLs of either. */
  resources?: string[];
  /** Folders with a `Component`, which works on the objects gathered so far. */
  components?: string[];
  configMapGenerator?: GeneratorInput[];
  secretGenerator?: (GeneratorInput & { type?: string })[];
  generatorOptions?: GeneratorOptionsInput;
  helmCharts?: HelmChartInput[];
  helmGlobals?: { chartHome?: string; configHome?: string };
  namespace?: string;
  namePrefix?: string;
  nameSuffix?: string;
  labels?: {
    pairs: Record<string, string>;
    includeSelectors?: boolean;
    includeTemplates?: boolean;
    fields?: FieldSpecInput[];
  }[];
  commonAnnotations?: Record<string, string>;
  patches?: PatchInput[];
  replicas?: { name: string; count: number }[];
  images?: { name: string; newName?: string; newTag?: string; tagSuffix?: string; digest?: string }[];
  replacements?: (ReplacementInput | { path: string })[];
  /** Configurations of generators: paths, or YAML text. */
  generators?: string[];
  /** Configurations of transformers, as paths or YAML text, and functions. They run after all other fields. */
  transformers?: (string | TransformerFunction)[];
  /** Configurations of transformers that may refuse the objects, and not change them. */
  validators?: string[];
  /** Files that tell the transformers about more fields. */
  configurations?: string[];
  crds?: string[];
  /** The schema that patches take their merge keys from. */
  openapi?: { path?: string; version?: string };
  sortOptions?: { order: 'legacy' | 'fifo'; legacySortOptions?: { orderFirst?: string[]; orderLast?: string[] } };
  buildMetadata?: ('originAnnotations' | 'transformerAnnotations' | 'managedByLabel')[];
  /** @deprecated Use `resources`. */
  bases?: string[];
  /** @deprecated Use `labels`, with `includeSelectors`. */
  commonLabels?: Record<string, string>;
  /** @deprecated Use `patches`. */
  patchesStrategicMerge?: string[];
  /** @deprecated Use `patches`. */
  patchesJson6902?: Omit<PatchInput, 'options'>[];
  /** @deprecated Use `replacements`. */
  vars?: {
    name: string;
    objref: { apiVersion?: string; group?: string; version?: string; kind: string; name: string; namespace?: string };
    fieldref?: { fieldPath: string };
  }[];
}

/** A kustomization as `build` takes it, where an entry of `resources` may also be an object. */
export interface KustomizationInput extends Omit<Kustomization, 'resources'> {
  /** Files, folders and URLs, and objects such as `Deployment({ … })`. The objects are copied, and never changed. */
  resources?: readonly (string | ReadonlyInput | KubeObjectInput)[];
}
