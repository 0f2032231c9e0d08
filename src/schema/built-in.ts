// The schemas of Kubernetes' own kinds, for work with no server, or with one that publishes no OpenAPI. `npm run kinds`
// generates them from a real server, with every keyword but `description`. An API group is parsed on its first use.
// The data is some 300 kB, so code that seldom needs it should load this file with `import()`.
import { getOwn } from '../core/json/data.js';
import { type Kind, splitApiVersion } from '../core/kind.js';
import { canBeCrdGroup } from './crd.js';
import { GROUPS } from './generated/index.js';
import { type MergeRules, mergeRulesOfSchema } from './merge-rules.js';
import { apiVersionOf, type OpenApiSchema } from './open-api.js';

type Group = (typeof GROUPS)[number];

export const OBJECT_META: string = 'io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta';

const parsedGroups = new Map<Group, Record<string, OpenApiSchema>>();

/** Whether an API group is Kubernetes' own. Not every group under k8s.io is: the Gateway API's kinds are custom. */
export function isBuiltInGroup(name: string): boolean {
  // No CRD can be in a group without a dot, so this also covers groups that Kubernetes has removed, such as `extensions`.
  return !canBeCrdGroup(name) || GROUPS.some(({ group }) => group === name);
}

/** The `SchemaLookup` of the built-in schemas, by a name such as `io.k8s.api.core.v1.PodSpec`. Do not change its result. */
export function builtInSchemaNamed(name: string): OpenApiSchema | undefined {
  const group = GROUPS.find(({ prefix }) => name.startsWith(prefix));
  return group && getOwn(schemasOf(group), name);
}

/** The schema of a built-in kind in exactly this version. `builtInSchemaNamed` resolves its `$ref`s. */
export function builtInSchemaOf(named: Kind<unknown, unknown>): OpenApiSchema | undefined {
  return versionsOf(named).get(named.apiVersion);
}

/**
 * The merge rules of a built-in kind, or `undefined` for any other kind. A version that the schemas lack, such as
 * CronJob's removed `batch/v1beta1`, takes the rules of another version of the same kind.
 */
export function builtInMergeRulesOf(named: Kind<unknown, unknown>): MergeRules | undefined {
  // This version is the exception: it merged a PodDisruptionBudget's selector, which policy/v1 replaces.
  if (named.apiVersion === 'policy/v1beta1') return metadataMergeRules();
  const schema = builtInSchemaOf(named) ?? [...versionsOf(named).values()][0];
  return schema && mergeRulesOfSchema(schema, builtInSchemaNamed);
}

/** The merge rules that all built-in kinds share: those for `metadata.finalizers` and `metadata.ownerReferences`. */
export function metadataMergeRules(): MergeRules {
  return mergeRulesOfSchema({ properties: { metadata: { $ref: OBJECT_META } } }, builtInSchemaNamed);
}

/** The schemas of a kind in all the versions of its group, by `apiVersion`. */
function versionsOf({ apiVersion, kind }: Kind<unknown, unknown>): Map<string, OpenApiSchema> {
  const name = splitApiVersion(apiVersion).group;
  const group = GROUPS.find((each) => each.group === name);
  const versions = new Map<string, OpenApiSchema>();
  for (const schema of Object.values(group === undefined ? {} : schemasOf(group))) {
    for (const named of schema['x-kubernetes-group-version-kind'] ?? []) {
      if (named.group === name && named.kind === kind) versions.set(apiVersionOf(named), schema);
    }
  }
  return versions;
}

function schemasOf(group: Group): Record<string, OpenApiSchema> {
  if (!parsedGroups.has(group)) parsedGroups.set(group, JSON.parse(group.json()) as Record<string, OpenApiSchema>);
  return parsedGroups.get(group)!;
}
