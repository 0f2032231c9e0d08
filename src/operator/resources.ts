// Finds a kind's resource with no server to ask.
import { getOwn } from '../core/json/data.js';
import { groupKindOf, type Kind, splitApiVersion } from '../core/kind.js';
import { pluralOf } from '../crd/plural.js';
import type { AnyResource } from '../crd/resource.js';
import { canBeCrdGroup } from '../schema/crd.js';
import type { KindNames } from './options.js';

/** Built-in groups, each with its kinds that are in no namespace. A test compares this table with a server's discovery. */
const CLUSTER_SCOPED: Record<string, string> = {
  '': 'ComponentStatus Namespace Node PersistentVolume',
  'admissionregistration.k8s.io':
    'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingAdmissionPolicy ' +
    'ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration',
  'apiextensions.k8s.io': 'CustomResourceDefinition',
  'apiregistration.k8s.io': 'APIService',
  'authentication.k8s.io': 'SelfSubjectReview TokenReview',
  'authorization.k8s.io': 'SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview',
  'certificates.k8s.io': 'CertificateSigningRequest ClusterTrustBundle',
  'coordination.k8s.io': '',
  'discovery.k8s.io': '',
  'events.k8s.io': '',
  'flowcontrol.apiserver.k8s.io': 'FlowSchema PriorityLevelConfiguration',
  'networking.k8s.io': 'IPAddress IngressClass ServiceCIDR',
  'node.k8s.io': 'RuntimeClass',
  'rbac.authorization.k8s.io': 'ClusterRole ClusterRoleBinding',
  'resource.k8s.io': 'DeviceClass DeviceTaintRule ResourceSlice',
  'scheduling.k8s.io': 'PriorityClass',
  'storage.k8s.io': 'CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass',
};

export interface Resource {
  group: string;
  version: string;
  plural: string;
  /** Whether the plural is only a guess, as it is for another project's kind that `kinds` does not name. */
  isGuessed: boolean;
  namespaced: boolean;
  /** Whether a controller of this kind is expected to write its status. That of a built-in kind is Kubernetes' to write. */
  hasOwnStatus: boolean;
}

/** Whether a resource, as an RBAC rule names it, is built in and in no namespace. */
export function isBuiltInClusterWide(group: string, plural: string): boolean {
  return clusterWideKindsOf(group).some((kind) => pluralOf(kind) === plural);
}

function clusterWideKindsOf(group: string): string[] {
  return getOwn(CLUSTER_SCOPED, group)?.split(' ') ?? [];
}

export type ResourceFinder = (kind: Kind<unknown, unknown>) => Resource;

export function findingResources(named: readonly KindNames[]): ResourceFinder {
  const byGroupKind = new Map(named.map((kind) => [groupKindOf(kind), kind]));
  return (kind) => {
    const { group, version } = splitApiVersion(kind.apiVersion);
    const { plural, scope }: Partial<KindNames> = byGroupKind.get(groupKindOf(kind)) ?? kind;
    const { options } = kind as Partial<AnyResource>;
    const isClusterWide = clusterWideKindsOf(group).includes(kind.kind);
    const isCustom = canBeCrdGroup(group) && !Object.hasOwn(CLUSTER_SCOPED, group);
    return {
      group,
      version,
      plural: plural ?? (groupKindOf(kind) === 'Endpoints' ? 'endpoints' : pluralOf(kind.kind)),
      isGuessed: plural === undefined && isCustom,
      namespaced: scope === undefined ? !isClusterWide : scope === 'Namespaced',
      hasOwnStatus: options === undefined ? isCustom : options.status !== undefined || options.conditions === true,
    };
  };
}
