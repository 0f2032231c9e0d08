/** The parts of an OpenAPI v3 schema that bear on a type. It comes from outside, so any part may be malformed. */
export interface Schema {
  type?: string;
  format?: string;
  description?: string;
  nullable?: boolean;
  default?: unknown;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema | null>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  $ref?: string;
  allOf?: Schema[];
  'x-kubernetes-int-or-string'?: boolean;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-embedded-resource'?: boolean;
  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
}

/** One kind in one version, to be given types. */
export interface KindSchema {
  apiVersion: string;
  kind: string;
  schema: Schema;
  /** Its name among the components of an OpenAPI document. */
  reference?: string | undefined;
  /**
   * - `definition`: written by hand. A default is filled in, and a field that it does not list is dropped.
   * - `unpruned`: the same, but any other field is kept.
   * - `go`: made from a Go type, whose zero values it gives as defaults.
   */
  dialect: 'definition' | 'unpruned' | 'go';
}

/** Kinds, and the named schemas that theirs refer to. */
export interface Schemas {
  kinds: KindSchema[];
  components: ReadonlyMap<string, Schema>;
}

/** The name of the component that a schema stands for, if it does. The server wraps a reference to describe it. */
export function referenceOf(schema: Schema): string | undefined {
  const target: unknown = schema.$ref ?? schema.allOf?.[0]?.$ref;
  return typeof target === 'string' ? target.slice(target.lastIndexOf('/') + 1) : undefined;
}
