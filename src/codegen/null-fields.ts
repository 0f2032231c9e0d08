import { type OpenApiSchema, referenceOf } from '../schema/open-api.js';

/**
 * Fields that the server sends as `null` when they are not set, though their schemas do not say so. In Go each is a
 * time that is no pointer, or a list or pointer without `omitempty`. Those that validation, a default or a controller
 * always fills are left out. A key is a Go package and a type, in any version.
 */
export const NULL_WHEN_EMPTY: Record<string, string> = {
  'apiextensions.CustomResourceDefinitionStatus': 'conditions storedVersions',
  'authentication.TokenRequestSpec': 'boundObjectRef',
  'authorization.SubjectRulesReviewStatus': 'nonResourceRules resourceRules',
  'autoscaling.HorizontalPodAutoscalerStatus': 'currentMetrics',
  'core.AzureFilePersistentVolumeSource': 'secretNamespace',
  'core.ContainerImage': 'names',
  'core.ContainerStateTerminated': 'finishedAt startedAt',
  'core.Event': 'eventTime firstTimestamp lastTimestamp',
  'core.LimitRangeSpec': 'limits',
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

/** A built-in type's key in `NULL_WHEN_EMPTY`: `io.k8s.api.rbac.v1.Role` gives `rbac.Role`. */
export function versionlessName(reference: string): string | undefined {
  return /^io\.k8s\.(?:api|.*\.pkg\.apis)\.(\w+)\.v\d\w*(\.\w+)$/.exec(reference)?.slice(1).join('');
}

/** Sets `nullable`, in place, on the fields of built-in types that the server may send as `null`. */
export function markNullFields(components: Map<string, OpenApiSchema>): void {
  for (const [reference, { properties = {}, required = [] }] of components) {
    const type = versionlessName(reference);
    if (type === undefined) continue;
    const listed = NULL_WHEN_EMPTY[type]?.split(' ') ?? [];
    for (const [field, schema] of Object.entries(properties)) {
      // Whoever writes a condition may leave its times out, and Go writes a zero time as null.
      const isTime = type.endsWith('Condition') && referenceOf(schema)?.endsWith('.meta.v1.Time') === true;
      if (listed.includes(field) || (isTime && !required.includes(field))) schema.nullable = true;
      // A PodDisruptionBudget's `disruptedPods` maps names to times, which may be zero too.
      if (field === 'disruptedPods') (schema.additionalProperties as OpenApiSchema).nullable = true;
    }
  }
}
