import { getOwn } from '../../core/json/data.js';
import { groupKindOf, type Kind } from '../../core/kind.js';
import { ACCESS } from './access.js';
import { ADMISSION } from './admission/admission.js';
import { AGGREGATION } from './aggregation.js';
import { AUTOSCALING } from './autoscaling.js';
import { CONFIGURATION } from './configuration.js';
import { CRDS } from './crds/crds.js';
import { FLOW_CONTROL } from './flow-control.js';
import type { Family, KindRules } from './kind-rules.js';
import { LEASES } from './leases.js';
import { NETWORK } from './network/network.js';
import { OTHERS } from './others.js';
import { PODS } from './pods/pods.js';
import { POLICIES } from './policies/policies.js';
import { STORAGE } from './storage/storage.js';
import { WORKLOADS } from './workloads/workloads.js';

const KINDS: Family = {
  ...ACCESS,
  ...ADMISSION,
  ...AGGREGATION,
  ...AUTOSCALING,
  ...CONFIGURATION,
  ...CRDS,
  ...FLOW_CONTROL,
  ...LEASES,
  ...NETWORK,
  ...OTHERS,
  ...PODS,
  ...POLICIES,
  ...STORAGE,
  ...WORKLOADS,
};

export function rulesOfKind(named: Kind<unknown, unknown>): KindRules | undefined {
  return getOwn(KINDS, `${named.apiVersion} ${named.kind}`) ?? getOwn(KINDS, groupKindOf(named));
}

const KEEP_GENERATION = new Set(
  `APIService CertificateSigningRequest ClusterRole ClusterRoleBinding ConfigMap ControllerRevision CSIDriver CSINode
  CSIStorageCapacity Endpoints Event HorizontalPodAutoscaler IPAddress Lease LimitRange Namespace Node PersistentVolume
  PersistentVolumeClaim ResourceClaim ResourceClaimTemplate ResourceQuota Role RoleBinding RuntimeClass Secret Service
  ServiceAccount ServiceCIDR StorageClass VolumeAttachment VolumeAttributesClass`.split(/\s+/),
);

/** Whether a create of a built-in kind keeps the manifest's `metadata.generation`. For other kinds the server sets it to 1. */
export function keepsGeneration({ kind }: Kind<unknown, unknown>): boolean {
  return KEEP_GENERATION.has(kind);
}
