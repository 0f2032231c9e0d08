// kustomize's `openapi` field, which gives a build the merge keys and scopes of custom kinds.
import { getOwn } from '../../core/json/data.js';
import { apiVersionOf, type GroupVersionKind, type OpenApiSchema, type SchemaLookup } from '../../schema/open-api.js';
import { errorAt } from '../../yaml/nodes.js';
import { toData } from '../../yaml/parse.js';
import type { Loader } from '../loader/loader.js';
import { child, present } from '../resource/tree.js';
import { builtInDefinitions, definitionOfKind } from '../tables/built-in-definitions.js';
import { BUILT_IN_KINDS, type KindSchema } from '../tables/built-in-kinds.js';
import type { Located } from './decode.js';
import type { BuiltInSchemaState } from './kind-schemas.js';
import { mergeSchemaOf, withBuiltInRules } from './merge-schema.js';

/** The parts of an OpenAPI v2 document that a build reads. */
interface Swagger {
  definitions?: Record<string, OpenApiSchema> | null;
  paths?: Record<string, { get?: { 'x-kubernetes-group-version-kind'?: GroupVersionKind } } | null> | null;
}

const BUILT_IN_VERSION = 'v1.21.2';

/** Reads a kustomization's `openapi` field. As in kustomize, the first that a build meets holds for the whole build. */
export async function useOpenApi(field: ReadonlyMap<string, Located>, loader: Loader): Promise<void> {
  const { schemas, options } = loader.context;
  const [path, version] = [field.get('path'), field.get('version')];
  const [document] = path === undefined ? [] : await loader.readDocuments(path, 'kubectl');
  if (schemas.isChosen || (path === undefined && !version?.text)) return;
  schemas.isChosen = true;
  if (version !== undefined) {
    if (path !== undefined) throw errorAt(version.place, 'openapi takes a "path" or a "version", and not both');
    if (version.text !== BUILT_IN_VERSION)
      throw errorAt(version.place, `the only built-in schema is ${BUILT_IN_VERSION}`);
  }
  if (path === undefined) return;
  const sections = ['definitions', 'paths'].flatMap((key) => present(child(document, key)) ?? []);
  if (document?.type !== 'mapping' || sections.some(({ type }) => type !== 'mapping'))
    throw errorAt(path.place, `${path.text} is not an OpenAPI document`);
  schemas.kinds = kindsWith(
    toData(document, 'kubectl') as Swagger,
    schemas.builtInState,
    options.bugCompatible !== true,
  );
}

/** The kinds of a build that has a document. With `restores`, the built-in merge rules fill the gaps in kustomize's. */
function kindsWith(swagger: Swagger, state: BuiltInSchemaState, restores: boolean): Map<string, KindSchema> {
  const builtIn = builtInDefinitions();
  const fromDocument: SchemaLookup = (name) => getOwn(swagger.definitions ?? {}, name);
  const documentFirst: SchemaLookup = (name) => fromDocument(name) ?? builtIn.get(name);
  const builtInFirst: SchemaLookup = (name) => builtIn.get(name) ?? fromDocument(name);
  const lookUp = { unread: fromDocument, pending: builtInFirst, read: documentFirst }[state];

  const builtInRoots = [...BUILT_IN_KINDS.keys()].map((key) => [key, builtIn.get(definitionOfKind(key))!] as const);
  const ownRoots = Object.values(swagger.definitions ?? {}).flatMap((schema) =>
    [schema?.['x-kubernetes-group-version-kind'] ?? []]
      .flat()
      .filter(Boolean)
      .map((name) => [keyOf(name), schema] as const),
  );
  const roots = new Map(
    { unread: ownRoots, pending: [...ownRoots, ...builtInRoots], read: [...builtInRoots, ...ownRoots] }[state],
  );

  const scopes = scopesIn(swagger);
  const kinds = new Map<string, KindSchema>();
  for (const key of new Set([...BUILT_IN_KINDS.keys(), ...roots.keys(), ...scopes.keys()])) {
    const [root, known] = [roots.get(key), BUILT_IN_KINDS.get(key)];
    const own = root && mergeSchemaOf(root, lookUp);
    // A custom kind has built-in rules where it refers to a built-in definition that the document leaves out.
    const fallback = known?.merge ?? (root && state === 'unread' ? mergeSchemaOf(root, documentFirst) : undefined);
    kinds.set(key, {
      clusterScoped: known?.clusterScoped ?? scopes.get(key),
      merge: restores ? withBuiltInRules(own, fallback) : own,
    });
  }
  return kinds;
}

/** Whether each kind that the document has a path for is cluster-scoped. */
function scopesIn({ paths }: Swagger): Map<string, boolean> {
  const scopes = new Map<string, boolean>();
  for (const [route, item] of Object.entries(paths ?? {})) {
    const name = item?.get?.['x-kubernetes-group-version-kind'];
    if (name) scopes.set(keyOf(name), scopes.get(keyOf(name)) !== false && !route.includes('namespaces/{namespace}'));
  }
  return scopes;
}

function keyOf(name: GroupVersionKind): string {
  return `${apiVersionOf(name)} ${name.kind}`;
}
