import { markNullFields } from './null-fields.js';
import { type KindSchema, referenceOf, type Schema, type Schemas } from './schema.js';
import { OBJECT_META } from './well-known.js';

/** One of the documents under a server's `/openapi/v3`. */
export interface SchemaDocument {
  components?: { schemas?: object | undefined } | undefined;
}

/** The kinds in a server's documents. A list, a Status and the like have no ObjectMeta, and are no kinds here. */
export function schemasOfDocuments(documents: readonly SchemaDocument[]): Schemas {
  const components = new Map(
    documents.flatMap((each) => Object.entries((each.components?.schemas ?? {}) as Record<string, Schema>)),
  );
  markNullFields(components);
  const kinds = [...components].flatMap(([reference, schema]) =>
    (schema['x-kubernetes-group-version-kind'] ?? []).flatMap(({ group, version, kind }): KindSchema[] => {
      const isDefined = reference === [...group.split('.').reverse(), version, kind].join('.');
      const metadata = referenceOf(schema.properties?.['metadata'] ?? {});
      // A definition that keeps any field is published with none, not even its metadata.
      if (metadata !== OBJECT_META && !(isDefined && metadata === undefined)) return [];
      const apiVersion = group === '' ? version : `${group}/${version}`;
      const dialect = isDefined ? (schema.properties === undefined ? 'unpruned' : 'definition') : 'go';
      return [{ apiVersion, kind, schema, reference, dialect }];
    }),
  );
  return { kinds, components };
}

/** Whether a kind is one of Kubernetes' own. */
export function isBuiltIn({ reference = '', dialect }: KindSchema): boolean {
  return dialect === 'go' && /^io\.k8s\.(?:api|apiextensions-apiserver|kube-aggregator)\./.test(reference);
}
