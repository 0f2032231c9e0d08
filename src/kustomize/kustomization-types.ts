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

/** What a `kustomization.yaml` holds. */
export interface Kustomization {
  apiVersion?: string;
  kind?: 'Kustomization' | 'Component';
  /** Files of objects, and folders with kustomizations of their own. */
  resources?: string[];
  /** Files that tell the transformers about more fields. */
  configurations?: string[];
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
  replacements?: (ReplacementInput | { path: string })[];
}
