// The table of `built-in-kinds.ts` as OpenAPI definitions, under their names in Kubernetes 1.21.2. An `openapi` document
// may refer to these or replace them. Only the definitions that lead to a merged list are here.
import { splitApiVersion } from '../../core/kind.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { BUILT_IN_KINDS, type MergeSchema } from './built-in-kinds.js';

const CORE = 'io.k8s.api.core.v1';

const PACKAGES: Record<string, string> = {
  '': 'io.k8s.api.core',
  'apiextensions.k8s.io': 'io.k8s.apiextensions-apiserver.pkg.apis.apiextensions',
  'apiregistration.k8s.io': 'io.k8s.kube-aggregator.pkg.apis.apiregistration',
};

const TYPES_OF_FIELDS: Record<string, string> = {
  metadata: 'io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
  template: `${CORE}.PodTemplateSpec`,
  containers: `${CORE}.Container`,
  initContainers: `${CORE}.Container`,
  ephemeralContainers: `${CORE}.EphemeralContainer`,
  volumes: `${CORE}.Volume`,
  ephemeral: `${CORE}.EphemeralVolumeSource`,
  volumeClaimTemplate: `${CORE}.PersistentVolumeClaimTemplate`,
};

/** The name of a built-in kind's definition. `key` is `apiVersion kind`. */
export function definitionOfKind(key: string): string {
  const [apiVersion, kind] = key.split(' ') as [string, string];
  const { group, version } = splitApiVersion(apiVersion);
  if (kind === 'Kustomization') return 'io.k8s.api.apps.v1.Kustomization';
  return `${PACKAGES[group] ?? `io.k8s.api.${group.split('.')[0]!}`}.${version}.${kind}`;
}

function definitionOfField(parent: string, field: string): string {
  if (field === 'jobTemplate') return parent.replace('CronJobSpec', 'JobTemplateSpec');
  if (parent.endsWith('.PodTemplateSpec') && field === 'spec') return `${CORE}.PodSpec`;
  if (parent.endsWith('.JobTemplateSpec') && field === 'spec') return 'io.k8s.api.batch.v1.JobSpec';
  return TYPES_OF_FIELDS[field] ?? parent + (field === 'spec' ? 'Spec' : 'Status');
}

export function builtInDefinitions(): Map<string, OpenApiSchema> {
  const definitions = new Map<string, OpenApiSchema>();
  const define = (name: string, fields: Readonly<Record<string, MergeSchema>>): OpenApiSchema => {
    const properties = Object.entries(fields).map(([field, { mergeKeys, fields: inner }]): [string, OpenApiSchema] => {
      const value = inner === undefined ? {} : define(definitionOfField(name, field), inner);
      if (mergeKeys === undefined) return [field, value];
      const rules = { 'x-kubernetes-patch-strategy': 'merge', 'x-kubernetes-list-map-keys': [...mergeKeys] };
      return [field, { type: 'array', items: value, ...rules }];
    });
    definitions.set(name, { properties: Object.fromEntries(properties) });
    return { $ref: `#/definitions/${name}` };
  };
  // A document may give merge keys to a `spec` or `status` that has none of its own, such as `IngressSpec`.
  const empty = { spec: { fields: {} }, status: { fields: {} } };
  for (const [key, { merge }] of BUILT_IN_KINDS) define(definitionOfKind(key), { ...empty, ...merge?.fields });
  return definitions;
}
