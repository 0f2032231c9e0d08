import { getOwn } from '../../core/json/data.js';
import { errorAt } from '../../yaml/nodes.js';
import { toData } from '../../yaml/parse.js';
import type { Loader } from '../loader/loader.js';
import type { MergeSchema } from '../tables/built-in-kinds.js';
import type { Located } from './decode.js';

interface KindName {
  group?: string;
  version?: string;
  kind?: string;
}

/** As much of an OpenAPI v2 schema as a build uses. */
export interface SwaggerSchema {
  $ref?: string;
  items?: SwaggerSchema;
  properties?: Record<string, SwaggerSchema>;
  additionalProperties?: SwaggerSchema | boolean;
  'x-kubernetes-patch-strategy'?: string;
  'x-kubernetes-patch-merge-key'?: string;
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-group-version-kind'?: KindName[];
}

interface Swagger {
  definitions?: Record<string, SwaggerSchema> | null;
  paths?: Record<string, { get?: { 'x-kubernetes-group-version-kind'?: KindName } } | null> | null;
}

const BUILT_IN_VERSION = 'v1.21.2';

/** The `openapi` field. The first that a build meets holds for all of it, and takes the place of the built-in merge keys. */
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
  const scoped = new Map<string, boolean>();
  for (const [route, item] of Object.entries(paths ?? {})) {
    const name = item?.get?.['x-kubernetes-group-version-kind'];
    if (name) scoped.set(keyOf(name), scoped.get(keyOf(name)) !== false && !route.includes('namespaces/{namespace}'));
  }
  for (const [key, { clusterScoped }] of schemas) schemas.set(key, { clusterScoped, merge: undefined });
  for (const [key, clusterScoped] of scoped)
    if (!schemas.has(key)) schemas.set(key, { clusterScoped, merge: undefined });
  for (const definition of Object.values(definitions ?? {})) {
    for (const key of [definition?.['x-kubernetes-group-version-kind'] ?? []].flat().map(keyOf)) {
      schemas.set(key, {
        clusterScoped: schemas.get(key)?.clusterScoped ?? false,
        merge: mergeSchemaOf(definition, definitions!),
      });
    }
  }
}

function keyOf({ group, version, kind }: KindName): string {
  return `${group ? `${group}/` : ''}${version} ${kind}`;
}

/** Schemas refer to one another in circles, so the fields of each are worked out when they are first asked for. */
export function mergeSchemaOf(schema: SwaggerSchema | null, definitions: Record<string, SwaggerSchema>): MergeSchema {
  const follow = (start: SwaggerSchema | null | undefined): SwaggerSchema => {
    let found = start;
    for (const seen = new Set(); typeof found?.$ref === 'string' && !seen.has(found);) {
      seen.add(found);
      found = getOwn(definitions, found.$ref.replace('#/definitions/', ''));
    }
    return found ?? {};
  };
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
