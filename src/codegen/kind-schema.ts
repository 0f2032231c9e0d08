import type { OpenApiSchema } from '../schema/open-api.js';

/** One kind in one version, for which types are to be generated. */
export interface KindSchema {
  apiVersion: string;
  kind: string;
  schema: OpenApiSchema;
  /** The schema's name in an OpenAPI document, such as `io.k8s.api.apps.v1.Deployment`. A CRD's schema has none. */
  reference?: string | undefined;
  /**
   * How the server treats the schema.
   * - `crd`: a CRD's structural schema. The server fills in its defaults, and prunes the fields that it does not list.
   * - `unpruned`: a CRD's schema with pruning off, so unknown fields are kept.
   * - `go`: generated from a Go type. Its defaults are mostly Go's zero values, which the server may leave out.
   */
  dialect: 'crd' | 'unpruned' | 'go';
}

/** Kinds, and the named schemas to which their `$ref`s lead. */
export interface Schemas {
  kinds: KindSchema[];
  components: ReadonlyMap<string, OpenApiSchema>;
}
