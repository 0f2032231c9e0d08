// kustomize's `openapi` field, which gives a build the merge keys and scopes of custom kinds.
import { getOwn } from '../../core/json/data.js';
import { apiVersionOf, dereference, type GroupVersionKind, type OpenApiSchema } from '../../schema/open-api.js';
import { errorAt } from '../../yaml/nodes.js';
import { toData } from '../../yaml/parse.js';
import type { Loader } from '../loader/loader.js';
import type { MergeSchema } from '../tables/built-in-kinds.js';
import type { Located } from './decode.js';

/** The parts of an OpenAPI v2 document that a build reads. */
interface Swagger {
  definitions?: Record<string, OpenApiSchema> | null;
  paths?: Record<string, { get?: { 'x-kubernetes-group-version-kind'?: GroupVersionKind } } | null> | null;
}

const BUILT_IN_VERSION = 'v1.21.2';

/**
 * Reads a kustomization's `openapi` field. As in kustomize, the first such field that a build meets holds for the whole
 * build, and its document replaces the merge keys of the built-in kinds.
 */
export async function useOpenApi(field: ReadonlyMap<string, Located>, loader: Loader): Promise<void> {
  const { context } = loader;
  const [path, version] = [field.get('path'), field.get('version')];
  const [document] = path === undefined ? [] : await loader.readDocuments(path, 'kubectl');
  if (context.hasOpenApi || (path ?? version) === undefined) return;
  context.hasOpenApi = true;
  if (version !== undefined && version.text !== '') {
    if (path !== undefined) throw errorAt(version.place, 'openapi takes a "path" or a "version", and not both');
    if (version.text !== BUILT_IN_VERSION)
      throw errorAt(version.place, `the only built-in schema is ${BUILT_IN_VERSION}`);
  }
  if (path === undefined) return;
  if (document?.type !== 'mapping') throw errorAt(path.place, `${path.text} is not an OpenAPI document`);

  const { definitions, paths } = toData(document, 'kubectl') as Swagger;
  const { schemas } = context;
  const isClusterScoped = new Map<string, boolean>();
  for (const [route, item] of Object.entries(paths ?? {})) {
    const name = item?.get?.['x-kubernetes-group-version-kind'];
    if (name)
      isClusterScoped.set(
        keyOf(name),
        isClusterScoped.get(keyOf(name)) !== false && !route.includes('namespaces/{namespace}'),
      );
  }
  for (const [key, { clusterScoped }] of schemas) schemas.set(key, { clusterScoped, merge: undefined });
  for (const [key, clusterScoped] of isClusterScoped)
    if (!schemas.has(key)) schemas.set(key, { clusterScoped, merge: undefined });
  for (const schema of Object.values(definitions ?? {})) {
    for (const key of [schema?.['x-kubernetes-group-version-kind'] ?? []].flat().map(keyOf)) {
      schemas.set(key, {
        clusterScoped: schemas.get(key)?.clusterScoped ?? false,
        merge: mergeSchemaOf(schema, definitions!),
      });
    }
  }
}

function keyOf(name: GroupVersionKind): string {
  return `${apiVersionOf(name)} ${name.kind}`;
}

/** How kustomize merges values of a schema. `$ref`s may form cycles, so a schema's fields are converted on first use. */
export function mergeSchemaOf(schema: OpenApiSchema | null, definitions: Record<string, OpenApiSchema>): MergeSchema {
  const follow = (start: OpenApiSchema | null): OpenApiSchema =>
    dereference(start, (name) => getOwn(definitions, name), 2);
  const own = follow(schema);
  const { properties, additionalProperties } = own.items === undefined ? own : follow(own.items);
  const isMerged = String(own['x-kubernetes-patch-strategy']).split(',').includes('merge');
  let fields: Record<string, MergeSchema> | undefined;
  return {
    mergeKeys: isMerged
      ? [own['x-kubernetes-list-map-keys'] ?? own['x-kubernetes-patch-merge-key'] ?? []].flat()
      : undefined,
    get fields(): Record<string, MergeSchema> {
      return (fields ??= Object.fromEntries(
        Object.entries(properties ?? {}).map(([name, each]) => [name, mergeSchemaOf(each, definitions)]),
      ));
    },
    get otherFields(): MergeSchema | undefined {
      return typeof additionalProperties === 'object' ? mergeSchemaOf(additionalProperties, definitions) : undefined;
    },
  };
}
