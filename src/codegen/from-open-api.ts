import { apiVersionOf, type OpenApiSchema, referenceOf } from '../schema/open-api.js';
import type { KindSchema, Schemas } from './kind-schema.js';
import { markNullFields } from './null-fields.js';
import { OBJECT_META } from './well-known.js';

/** One of the documents under a server's `/openapi/v3`. */
export interface SchemaDocument {
  components?: { schemas?: object | undefined } | undefined;
}

/** The kinds in a server's documents. Lists, Status and other types that have no ObjectMeta are left out. */
export function schemasOfDocuments(documents: readonly SchemaDocument[]): Schemas {
  const components = new Map(
    documents.flatMap((each) => Object.entries((each.components?.schemas ?? {}) as Record<string, OpenApiSchema>)),
  );
  markNullFields(components);
  const kinds = [...components].flatMap(([reference, schema]) =>
    (schema['x-kubernetes-group-version-kind'] ?? []).flatMap(({ group, version, kind }): KindSchema[] => {
      // The server names a CRD's schema after its reversed group, as in `example.shop.v1.Widget`.
      const isCustom = reference === [...group.split('.').reverse(), version, kind].join('.');
      const metadata = referenceOf(schema.properties?.['metadata'] ?? {});
      // A CRD that preserves unknown fields at its root is published with no properties, not even `metadata`.
      if (metadata !== OBJECT_META && !(isCustom && metadata === undefined)) return [];
      const apiVersion = apiVersionOf({ group, version });
      const dialect = isCustom ? (schema.properties === undefined ? 'unpruned' : 'crd') : 'go';
      return [{ apiVersion, kind, schema, reference, dialect }];
    }),
  );
  return { kinds, components };
}

/** Whether a kind is one of Kubernetes' own. */
export function isBuiltIn({ reference = '', dialect }: KindSchema): boolean {
  return dialect === 'go' && /^io\.k8s\.(?:api|apiextensions-apiserver|kube-aggregator)\./.test(reference);
}
