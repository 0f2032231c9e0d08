// The one model of OpenAPI schemas: those that a server publishes (v3), those in a CRD, and those in a kustomization's
// `openapi` file (v2).
import type { Json } from '../core/json/data.js';

/** An OpenAPI schema, with Kubernetes' extensions. One that was read from a file may be malformed in any part. */
export interface OpenApiSchema {
  [keyword: string]: unknown;
  $ref?: string;
  allOf?: OpenApiSchema[];
  items?: OpenApiSchema;
  properties?: Record<string, OpenApiSchema>;
  additionalProperties?: OpenApiSchema | boolean;
  anyOf?: OpenApiSchema[];
  oneOf?: OpenApiSchema[];
  not?: OpenApiSchema;
  default?: Json;
  type?: string;
  format?: string;
  description?: string;
  nullable?: boolean;
  enum?: readonly unknown[];
  required?: readonly string[];
  pattern?: string;
  minimum?: number | bigint;
  maximum?: number | bigint;
  exclusiveMinimum?: boolean;
  exclusiveMaximum?: boolean;
  multipleOf?: number | bigint;
  minLength?: number | bigint;
  maxLength?: number | bigint;
  minItems?: number | bigint;
  maxItems?: number | bigint;
  minProperties?: number | bigint;
  maxProperties?: number | bigint;
  'x-kubernetes-int-or-string'?: boolean;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-embedded-resource'?: boolean;
  'x-kubernetes-list-type'?: string;
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-validations'?: unknown[];
  'x-kubernetes-patch-strategy'?: string;
  'x-kubernetes-patch-merge-key'?: string;
  'x-kubernetes-group-version-kind'?: GroupVersionKind[];
}

/** The OpenAPI v3 document of one group version. Only the parts that keelson reads have a type. */
export interface OpenApiDocument {
  [field: string]: unknown;
  paths?: Record<string, { patch?: PatchOperation }>;
  components?: { schemas?: Record<string, OpenApiSchema> };
}

export interface PatchOperation {
  'x-kubernetes-group-version-kind'?: GroupVersionKind | undefined;
  requestBody?: { content?: Record<string, unknown> };
}

export interface GroupVersionKind {
  group: string;
  version: string;
  kind: string;
}

/** Finds a named schema, such as `io.k8s.api.core.v1.PodSpec`, for a `$ref` that leads to it. */
export type SchemaLookup = (name: string) => OpenApiSchema | undefined;

/** The `apiVersion` that objects of a kind carry: `apps/v1`, or `v1` in the core group. */
export function apiVersionOf({ group, version }: Partial<GroupVersionKind>): string {
  return `${group ? `${group}/` : ''}${version}`;
}

/**
 * The name of the schema that a `$ref` leads to, or `undefined` if `schema` is not a reference. OpenAPI v3 ignores the
 * keywords beside a `$ref`, so there the server wraps the `$ref` in an `allOf` to give a field a default or a merge key.
 */
export function referenceOf(schema: OpenApiSchema, openApiVersion: 2 | 3 = 3): string | undefined {
  const target: unknown = schema.$ref ?? (openApiVersion === 3 ? schema.allOf?.[0]?.$ref : undefined);
  if (typeof target !== 'string') return undefined;
  return openApiVersion === 3 ? target.slice(target.lastIndexOf('/') + 1) : target.replace('#/definitions/', '');
}

/**
 * Follows a chain of `$ref`s to its end. A missing target gives the empty schema, and a cycle gives the reference at
 * which the chain closes.
 */
export function dereference(
  schema: OpenApiSchema | null | undefined,
  lookUp: SchemaLookup,
  openApiVersion: 2 | 3 = 3,
): OpenApiSchema {
  let current = schema ?? {};
  for (const seen = new Set<string>(); ;) {
    const name = referenceOf(current, openApiVersion);
    if (name === undefined || seen.has(name)) return current;
    seen.add(name);
    current = lookUp(name) ?? {};
  }
}
