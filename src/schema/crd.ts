// What a CustomResourceDefinition (CRD) says about the kind that it defines.
import { formatGroupKind, type Kind } from '../core/kind.js';
import type { KubeObjectInput } from '../core/object.js';
import type { OpenApiSchema } from './open-api.js';

export const CustomResourceDefinition: Kind = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
};

/** A CRD's `spec` as a file may have it. The server has not validated it yet, so any part may be missing or malformed. */
export interface CrdSpec {
  group?: string;
  scope?: string;
  names?: { kind?: string } | null;
  versions?: (CrdVersion | null)[];
  conversion?: { strategy?: string };
  preserveUnknownFields?: boolean;
  /** Only in apiextensions.k8s.io/v1beta1: the name of the one version, where `versions` is absent. */
  version?: string;
  /** Only in apiextensions.k8s.io/v1beta1: the schema of every version that has none of its own. */
  validation?: CrdValidation;
}

export interface CrdVersion {
  name?: string;
  served?: boolean;
  storage?: boolean;
  deprecated?: boolean;
  deprecationWarning?: string;
  schema?: CrdValidation;
  subresources?: {
    status?: object;
    scale?: { specReplicasPath?: string; statusReplicasPath?: string; labelSelectorPath?: string };
  };
  additionalPrinterColumns?: { name: string; jsonPath: string }[];
}

interface CrdValidation {
  openAPIV3Schema?: OpenApiSchema;
}

/** Whether an object is a CRD, in any version of apiextensions.k8s.io. */
export function isCrd({ apiVersion, kind }: Kind<unknown, unknown>): boolean {
  return kind === CustomResourceDefinition.kind && apiVersion.startsWith('apiextensions.k8s.io/');
}

/** The server requires a dot in a CRD's group, so no CRD can define a kind in `apps` or in the core group. */
export function canBeCrdGroup(group: string): boolean {
  return group.includes('.');
}

export function crdSpecOf(crd: KubeObjectInput): CrdSpec {
  return (crd['spec'] ?? {}) as CrdSpec;
}

/** The entries of a CRD's `spec.versions`, without any that are null. */
export function crdVersionsOf(crd: KubeObjectInput): CrdVersion[] {
  const { versions } = crdSpecOf(crd);
  return Array.isArray(versions) ? versions.flatMap((version) => version ?? []) : [];
}

/** The kind that a CRD defines, in each version that it serves. */
export function definedKindsOf(crd: KubeObjectInput): (Kind & { namespaced: boolean })[] {
  const { group, scope, names } = crdSpecOf(crd);
  return crdVersionsOf(crd)
    .filter(({ served }) => served === true)
    .map(({ name }) => ({
      apiVersion: `${group}/${name}`,
      kind: names?.kind ?? '',
      namespaced: scope === 'Namespaced',
    }));
}

/** The kind that a CRD defines, as `groupKindOf` writes it (`Widget.shop.example`), even if no version is served. */
export function definedGroupKindOf(crd: KubeObjectInput): string {
  const { group, names } = crdSpecOf(crd);
  return formatGroupKind({ group: String(group), kind: String(names?.kind) });
}
