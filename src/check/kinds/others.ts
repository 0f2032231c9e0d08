// The built-in kinds whose own rules keelson does not have. Their schema and metadata are checked, and the rest is
// reported as `unchecked`.
import { PATH_SEGMENT } from '../rules/formats.js';
import type { Family, KindRules } from './kind-rules.js';

const NAMESPACED: KindRules = { hasQualifiedFinalizers: true };
const CLUSTER_SCOPED: KindRules = { isClusterScoped: true, hasQualifiedFinalizers: true };

export const OTHERS: Family = {
  Event: { name: PATH_SEGMENT },
  Node: CLUSTER_SCOPED,
  'CSINode.storage.k8s.io': CLUSTER_SCOPED,
  'CSIStorageCapacity.storage.k8s.io': NAMESPACED,
  'CertificateSigningRequest.certificates.k8s.io': { ...CLUSTER_SCOPED, name: PATH_SEGMENT },
  'DeviceClass.resource.k8s.io': CLUSTER_SCOPED,
  'Event.events.k8s.io': NAMESPACED,
  'IPAddress.networking.k8s.io': { ...CLUSTER_SCOPED, name: PATH_SEGMENT },
  'ResourceClaim.resource.k8s.io': NAMESPACED,
  'ResourceClaimTemplate.resource.k8s.io': NAMESPACED,
  'ResourceSlice.resource.k8s.io': CLUSTER_SCOPED,
  'ServiceCIDR.networking.k8s.io': CLUSTER_SCOPED,
  'VolumeAttachment.storage.k8s.io': CLUSTER_SCOPED,
};
