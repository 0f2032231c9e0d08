import { getOwn, type Json } from '../core/json/data.js';

/**
 * How a strategic merge patch treats a value, and through `field`, the values inside it or inside its items.
 * Get it from `mergeRulesOf`, and do not write your own, since it may gain members.
 */
export interface MergeRules {
  /** The list is merged, where otherwise it would be replaced. */
  readonly merge: boolean;
  /** The field that identifies an item of a merged list. Without one, its items are scalars. */
  readonly mergeKey: string | undefined;
  /** The fields that tell apart items which share their `mergeKey`, as `protocol` does for ports. */
  readonly distinctBy: readonly string[];
  /** What the server fills in when the field is absent. */
  readonly default: Json | undefined;
  /** The mapping, or each item, is a union: setting one of its fields clears the others. */
  readonly retainKeys: boolean;
  /** The mapping is replaced whole. */
  readonly replace: boolean;
  field(name: string): MergeRules;
}

/** A schema. Only what the merge rules need has a type. */
export interface OpenApiSchema {
  [keyword: string]: unknown;
  $ref?: string;
  allOf?: OpenApiSchema[];
  items?: OpenApiSchema;
  properties?: Record<string, OpenApiSchema>;
  additionalProperties?: OpenApiSchema | boolean;
  default?: Json;
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-patch-strategy'?: string;
  'x-kubernetes-patch-merge-key'?: string;
  'x-kubernetes-group-version-kind'?: GroupVersionKind[];
}

/** The OpenAPI v3 document of one group version. Only what the merge rules need has a type. */
export interface OpenApiDocument {
  [field: string]: unknown;
  paths?: Record<string, { patch?: PatchOperation }>;
  components?: { schemas?: Record<string, OpenApiSchema> };
}

interface PatchOperation {
  'x-kubernetes-group-version-kind'?: GroupVersionKind | undefined;
  requestBody?: { content?: Record<string, unknown> };
}

interface GroupVersionKind {
  group: string;
  version: string;
  kind: string;
}

/**
 * A kind's merge rules, from the document that `kube.openApi(apiVersion)` gives.
 * They are `undefined` if the kind takes no strategic merge patch, as no custom kind does.
 */
export function mergeRulesOf(
  document: OpenApiDocument | undefined = {},
  { apiVersion, kind }: { apiVersion: string; kind: string },
): MergeRules | undefined {
  const isTheKind = (named: GroupVersionKind | undefined): boolean =>
    named?.kind === kind && (named.group === '' ? named.version : `${named.group}/${named.version}`) === apiVersion;

  const isStrategic = strategicPaths(document).some(([, patch]) => isTheKind(patch['x-kubernetes-group-version-kind']));
  const schemas = document.components?.schemas ?? {};
  const schema = Object.values(schemas).find((each) => each['x-kubernetes-group-version-kind']?.some(isTheKind));
  return isStrategic && schema !== undefined ? rulesOf(schema, schemas) : undefined;
}

/** The part of a document that `mergeRulesOf` reads. */
export function onlyMergeRules(document: OpenApiDocument): OpenApiDocument {
  const paths = strategicPaths(document).map(([path, { 'x-kubernetes-group-version-kind': kind }]) => {
    const patch = { 'x-kubernetes-group-version-kind': kind, requestBody: { content: { [STRATEGIC]: {} } } };
    return [path, { patch }] as const;
  });
  if (paths.length === 0) return {};
  return { paths: Object.fromEntries(paths), components: { schemas: trimmedEach(document.components?.schemas) } };
}

function trimmedEach(schemas: Record<string, OpenApiSchema> = {}): Record<string, OpenApiSchema> {
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, trimmed(schema)]));
}

function trimmed(schema: OpenApiSchema): OpenApiSchema {
  const { items, properties, additionalProperties } = schema;
  const kept = Object.entries(schema).filter(([key]) => /^(?:\$ref|allOf|default|x-kubernetes-.*)$/.test(key));
  return {
    ...Object.fromEntries(kept),
    ...(items && { items: trimmed(items) }),
    ...(properties && { properties: trimmedEach(properties) }),
    ...(typeof additionalProperties === 'object' && { additionalProperties: trimmed(additionalProperties) }),
  };
}

const STRATEGIC = 'application/strategic-merge-patch+json';

function strategicPaths({ paths = {} }: OpenApiDocument): [string, PatchOperation][] {
  return Object.entries(paths).flatMap(([path, { patch }]) =>
    patch?.requestBody?.content?.[STRATEGIC] === undefined ? [] : [[path, patch]],
  );
}

/** The strategy sits on the property itself, beside the reference to its type. */
function rulesOf(property: OpenApiSchema, schemas: Record<string, OpenApiSchema>): MergeRules {
  const strategies = property['x-kubernetes-patch-strategy']?.split(',') ?? [];
  const follow = (schema: OpenApiSchema): OpenApiSchema => {
    const reference = schema.$ref ?? schema.allOf?.[0]?.$ref;
    return reference === undefined ? schema : (getOwn(schemas, reference.slice(reference.lastIndexOf('/') + 1)) ?? {});
  };
  return {
    merge: strategies.includes('merge'),
    mergeKey: property['x-kubernetes-patch-merge-key'],
    distinctBy: property['x-kubernetes-list-map-keys'] ?? [],
    default: property.default,
    retainKeys: strategies.includes('retainKeys'),
    replace: strategies.includes('replace'),
    field(name: string): MergeRules {
      const type = follow(property);
      const { properties, additionalProperties } = type.items === undefined ? type : follow(type.items);
      const anyKey = typeof additionalProperties === 'object' ? additionalProperties : {};
      return rulesOf(getOwn(properties, name) ?? anyKey, schemas);
    },
  };
}
