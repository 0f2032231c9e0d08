/**
 * Fields that the server sends as `null` when they are not set, though their schemas do not say so. In Go each is a
 * time that is no pointer, or a list or pointer without `omitempty`. Those that validation, a default or a controller
 * always fills are left out. A key is a Go package and a type, in any version.
 */
export const NULL_WHEN_EMPTY = {
  'apiextensions.CustomResourceDefinitionStatus': 'conditions storedVersions',
  'authentication.TokenRequestSpec': 'boundObjectRef',
  'authorization.SubjectRulesReviewStatus': 'nonResourceRules resourceRules',
  'autoscaling.HorizontalPodAutoscalerStatus': 'currentMetrics',
  'core.AzureFilePersistentVolumeSource': 'secretNamespace',
  'core.ContainerImage': 'names',
  'core.ContainerStateTerminated': 'finishedAt startedAt',
  'core.Event': 'eventTime firstTimestamp lastTimestamp',
  'core.LimitRangeSpec': 'limits',
  'core.PersistentVolumeClaimCondition': 'lastProbeTime',
  'core.PodCondition': 'lastProbeTime lastTransitionTime',
  'core.ProjectedVolumeSource': 'sources',
  'core.TypedLocalObjectReference': 'apiGroup',
  'core.TypedObjectReference': 'apiGroup',
  'discovery.EndpointSlice': 'endpoints ports',
  'events.Event': 'deprecatedFirstTimestamp deprecatedLastTimestamp eventTime',
  'flowcontrol.ResourcePolicyRule': 'namespaces',
  'rbac.ClusterRole': 'rules',
  'rbac.Role': 'rules',
  'resource.AllocatedDeviceStatus': 'conditions',
  'resource.CapacityRequestPolicy': 'default',
  'resource.DeviceClaim': 'requests',
  'resource.ResourceSliceSpec': 'devices',
  'storage.CSINodeDriver': 'topologyKeys',
  'storage.CSINodeSpec': 'drivers',
};
