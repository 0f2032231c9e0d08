// Turns OpenAPI schemas into the merge rules that a strategic merge patch follows.
import { getOwn } from '../../core/json/data.js';
import { dereference, type OpenApiSchema, type SchemaLookup } from '../../schema/open-api.js';
import type { MergeSchema } from '../tables/built-in-kinds.js';

/** How kustomize merges values of a schema. `$ref`s may form cycles, so a schema's fields are converted on first use. */
export function mergeSchemaOf(schema: OpenApiSchema | null, lookUp: SchemaLookup): MergeSchema {
  const own = dereference(schema, lookUp, 2);
  const items = String(own.type) === 'array' ? dereference(own.items, lookUp, 2) : undefined;
  const { properties, additionalProperties } = items ?? own;
  const strategy = own['x-kubernetes-patch-strategy'];
  let fields: Record<string, MergeSchema> | undefined;
  return {
    mergeKeys: String(strategy).split(',').includes('merge')
      ? [own['x-kubernetes-list-map-keys'] ?? own['x-kubernetes-patch-merge-key'] ?? []].flat()
      : undefined,
    hasStrategy: strategy !== undefined,
    get fields(): Record<string, MergeSchema> {
      return (fields ??= Object.fromEntries(
        Object.entries(properties ?? {}).map(([name, each]) => [name, mergeSchemaOf(each, lookUp)]),
      ));
    },
    get otherFields(): MergeSchema | undefined {
      return typeof additionalProperties === 'object' ? mergeSchemaOf(additionalProperties, lookUp) : undefined;
    },
  };
}

/**
 * Adds the built-in rules to those that kustomize is left with after an `openapi` document. A list for which the document
 * names a patch strategy keeps that strategy. Of the lists that regain their keys, the outermost are marked `isRestored`.
 */
export function withBuiltInRules(
  own: MergeSchema | undefined,
  builtIn: MergeSchema | undefined,
  isInsideRestored: boolean = false,
): MergeSchema | undefined {
  if (builtIn === undefined) return own;
  const isRestored = builtIn.mergeKeys !== undefined && own?.hasStrategy !== true;
  const combine = (ownPart: MergeSchema | undefined, builtInPart: MergeSchema | undefined): MergeSchema | undefined =>
    withBuiltInRules(ownPart, builtInPart, isInsideRestored || isRestored);
  let fields: Record<string, MergeSchema> | undefined;
  return {
    mergeKeys: isRestored ? builtIn.mergeKeys : own?.mergeKeys,
    isRestored: isRestored && !isInsideRestored,
    get fields(): Record<string, MergeSchema> {
      return (fields ??= Object.fromEntries(
        Object.keys({ ...own?.fields, ...builtIn.fields }).map((name) => [
          name,
          combine(getOwn(own?.fields, name) ?? own?.otherFields, getOwn(builtIn.fields, name))!,
        ]),
      ));
    },
    get otherFields(): MergeSchema | undefined {
      return combine(own?.otherFields, builtIn.otherFields);
    },
  };
}
