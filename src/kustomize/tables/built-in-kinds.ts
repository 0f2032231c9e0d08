// The merge keys and scopes that kustomize 5.8.1 takes from its built-in OpenAPI schema, which is that of Kubernetes
// 1.21.2. The table is out of date on purpose, since a build must match kustomize's. Code that must match a real server
// uses `schema/` instead.

/** The merge rules for a field and for what lies inside it. A list with no `mergeKeys` is replaced whole. */
export interface MergeSchema {
  /** The fields that identify a list's item. Empty for a list of scalars, which are merged by value. */
  readonly mergeKeys?: readonly string[] | undefined;
  /** The rules for the fields of a mapping, or for the fields of each item of a list. */
  readonly fields?: Readonly<Record<string, MergeSchema>>;
  /** The rules for keys that are not in `fields`, as OpenAPI's `additionalProperties`. */
  readonly otherFields?: MergeSchema | undefined;
  /** Whether an OpenAPI schema names the list's patch strategy, be it `merge` or another. */
  readonly hasStrategy?: boolean;
  /** Whether an `openapi` document has erased these merge keys in kustomize, which so replaces the list whole. */
  readonly isRestored?: boolean;
}

const list = (...mergeKeys: string[]): MergeSchema => ({ mergeKeys });
const having = (fields: Record<string, MergeSchema>): MergeSchema => ({ fields });
const named = (fields: Record<string, MergeSchema>): MergeSchema => ({ mergeKeys: ['name'], fields });
const metadata = having({ finalizers: list(), ownerReferences: list('uid') });
const object = (fields: Record<string, MergeSchema> = {}): MergeSchema => having({ metadata, ...fields });

const conditions = list('type');
const status = having({ conditions });
const container = { env: list('name'), volumeDevices: list('devicePath'), volumeMounts: list('mountPath') };
const containers = named({ ...container, ports: list('containerPort', 'protocol') });
const podSpec = having({
  containers,
  initContainers: containers,
  ephemeralContainers: named(container),
  hostAliases: list('ip'),
  imagePullSecrets: list('name'),
  topologySpreadConstraints: list('topologyKey', 'whenUnsatisfiable'),
  volumes: named({ ephemeral: having({ volumeClaimTemplate: object() }) }),
});
const template = object({ spec: podSpec });
const workload = object({ spec: having({ template }), status });

const BOTH = ['v1', 'v1beta1'];

/**
 * Each row has a group, its versions, some kinds, and their merge rules. A star marks a cluster-scoped kind, and a
 * question mark one that cannot be read from a server, and so has no scope.
 */
const KINDS: [group: string, versions: string[], kinds: string, schema?: MergeSchema][] = [
  ['', ['v1'], 'Binding? ConfigMap Endpoints Event LimitRange PersistentVolume* ResourceQuota Secret'],
  ['', ['v1'], 'ComponentStatus*', object({ conditions })],
  ['', ['v1'], 'Namespace* PersistentVolumeClaim', object({ status })],
  [
    '',
    ['v1'],
    'Node*',
    object({ spec: having({ podCIDRs: list() }), status: having({ addresses: list('type'), conditions }) }),
  ],
  ['', ['v1'], 'NodeProxyOptions*', {}],
  ['', ['v1'], 'Pod', object({ spec: podSpec, status: having({ conditions, podIPs: list('ip') }) })],
  ['', ['v1'], 'PodTemplate', object({ template })],
  ['', ['v1'], 'ReplicationController', workload],
  ['', ['v1'], 'Service', object({ spec: having({ ports: list('port', 'protocol') }), status })],
  ['', ['v1'], 'ServiceAccount', object({ secrets: list('name') })],
  [
    'admissionregistration.k8s.io',
    BOTH,
    'MutatingWebhookConfiguration* ValidatingWebhookConfiguration*',
    object({ webhooks: list('name') }),
  ],
  ['apiextensions.k8s.io', BOTH, 'CustomResourceDefinition*'],
  ['apiregistration.k8s.io', BOTH, 'APIService*', object({ status })],
  ['apps', ['v1'], 'ControllerRevision'],
  ['apps', ['v1'], 'DaemonSet Deployment ReplicaSet StatefulSet', workload],
  ['authentication.k8s.io', ['v1'], 'TokenRequest?'],
  ['authentication.k8s.io', BOTH, 'TokenReview?'],
  [
    'authorization.k8s.io',
    BOTH,
    'LocalSubjectAccessReview? SelfSubjectAccessReview? SelfSubjectRulesReview? SubjectAccessReview?',
  ],
  ['autoscaling', ['v1', 'v2beta1', 'v2beta2'], 'HorizontalPodAutoscaler'],
  ['autoscaling', ['v1'], 'Scale'],
  ['batch', BOTH, 'CronJob', object({ spec: having({ jobTemplate: object({ spec: having({ template }) }) }) })],
  ['batch', ['v1'], 'Job', workload],
  ['certificates.k8s.io', BOTH, 'CertificateSigningRequest*'],
  ['coordination.k8s.io', BOTH, 'Lease'],
  ['discovery.k8s.io', BOTH, 'EndpointSlice'],
  ['events.k8s.io', BOTH, 'Event'],
  ['extensions', ['v1beta1'], 'Ingress'],
  ['flowcontrol.apiserver.k8s.io', ['v1beta1'], 'FlowSchema* PriorityLevelConfiguration*'],
  [
    'kustomize.config.k8s.io',
    ['v1beta1'],
    'Kustomization?',
    having({ configMapGenerator: list('name'), secretGenerator: list('name') }),
  ],
  ['networking.k8s.io', BOTH, 'Ingress IngressClass*'],
  ['networking.k8s.io', ['v1'], 'NetworkPolicy'],
  ['node.k8s.io', BOTH, 'RuntimeClass*'],
  ['policy', BOTH, 'PodDisruptionBudget', object({ status })],
  ['policy', ['v1beta1'], 'Eviction? PodSecurityPolicy*'],
  ['rbac.authorization.k8s.io', BOTH, 'ClusterRole* ClusterRoleBinding* Role RoleBinding'],
  ['scheduling.k8s.io', BOTH, 'PriorityClass*'],
  ['storage.k8s.io', BOTH, 'CSIDriver* StorageClass* VolumeAttachment*'],
  ['storage.k8s.io', BOTH, 'CSINode*', object({ spec: having({ drivers: list('name') }) })],
  ['storage.k8s.io', ['v1beta1'], 'CSIStorageCapacity'],
];

export interface KindSchema {
  readonly merge: MergeSchema | undefined;
  /** Undefined if the scope is not known. kustomize then treats the kind as namespaced. */
  readonly clusterScoped: boolean | undefined;
}

/** Keyed by `apiVersion kind`. kustomize treats any other kind as namespaced, and replaces its lists whole. */
export const BUILT_IN_KINDS: ReadonlyMap<string, KindSchema> = new Map(
  KINDS.flatMap(([group, versions, kinds, merge = object()]) =>
    versions.flatMap((version) =>
      kinds.split(' ').map((kind): [string, KindSchema] => {
        const apiVersion = group === '' ? version : `${group}/${version}`;
        const clusterScoped = kind.endsWith('?') ? undefined : kind.endsWith('*');
        return [`${apiVersion} ${kind.replace(/[*?]/, '')}`, { merge, clusterScoped }];
      }),
    ),
  ),
);
