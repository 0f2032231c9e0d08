// For each merged list of the built-in kinds, an object that the server accepts and the items that its list may hold.
import { generateKeyPairSync, sign } from 'node:crypto';

import { claim, ConfigMap, deployment, named, Namespace, Pod, Service } from '../support/objects.js';

/** A list is tried with the items numbered 0 to 4, of which the live object holds the first three. */
export const NUMBERS = [0, 1, 2, 3, 4];

const TIME = '2024-01-01T00:00:00Z';
const app = { name: 'app', image: 'app:1' };
const of = (apiVersion, kind, fields, name = 'a') => named({ apiVersion, kind }, name, fields);
const pod = (spec) => named(Pod, 'a', { spec: { containers: [app], ...spec } });
const workload = (kind, spec) => ({ ...deployment('a', [app], spec), kind });
const { template } = deployment('a', [app]).spec;
const volumes = NUMBERS.map((n) => ({ name: `v${n}`, persistentVolumeClaim: { claimName: `c${n}` } }));
const withVolumes = of('v1', 'PodTemplate', { template: { spec: { containers: [app], volumes } } });
const service = named(Service, 'a', { spec: { clusterIP: 'None' } });
const node = of('v1', 'Node');
const rules = [{ apiGroups: ['absent.example'], apiVersions: ['v1'], resources: ['things'], operations: ['CREATE'] }];

// An item is made from its number, which decides its merge key, and a word, which decides the rest.
const container = (n, word) => ({ name: `c${n}`, image: word });
const variable = (n, word) => ({ name: `E${n}`, value: word });
const mount = (n, word) => ({ mountPath: `/m${n}`, name: `v${n}`, subPath: word });
const device = (n) => ({ devicePath: `/d${n}`, name: `v${n}` });
const expression = (n, word) => ({ name: `e${n}`, expression: `'${word}' == ''` });
const address = (n) => ({ ip: ['10.0.0.1', 'fd00::1'][n] });
const condition = (n, word) => ({
  type: `T${n}`,
  status: 'True',
  reason: word,
  message: word,
  lastTransitionTime: TIME,
});
const webhook = (n, word) => ({
  name: `w${n}.a.example`,
  clientConfig: { service: { namespace: 'absent', name: word } },
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
});

/**
 * `path` leads to the list, and `[]` in it stands for the first item of an outer list. A list with `frozen` holds that
 * many items, which the server lets nobody change, so its patches only name them. `beside` holds other fields that
 * must be written together with the list, and `outer` an outer item that cannot be part of a new object.
 */
const list = (object, path, item, options = {}) => ({ object, path, item, ...options });
const status = (object, field, item, options) =>
  list(object, `status.${field}`, item, { subresource: 'status', ...options });

function podLists() {
  const inPod = (field, item) => list(deployment('a', [app]), `spec.template.spec.${field}`, item);
  const inContainer = (field, item) => list(withVolumes, `template.spec.containers.[].${field}`, item);
  const ephemeral = { subresource: 'ephemeralcontainers' };
  const inEphemeral = (field, item) =>
    list(pod({ volumes }), `spec.ephemeralContainers.[].${field}`, item, {
      ...ephemeral,
      frozen: 3,
      outer: container(0, 'i'),
    });
  const resourceClaim = (n, word = 'c') => ({ name: `r${n}`, resourceClaimName: word });
  return [
    inPod('containers', container),
    inPod('initContainers', container),
    inPod('hostAliases', (n, word) => ({ ip: `10.0.0.${n + 1}`, hostnames: [word] })),
    inPod('imagePullSecrets', (n) => ({ name: `s${n}` })),
    inPod('resourceClaims', resourceClaim),
    inPod('schedulingGates', (n) => ({ name: `g${n}` })),
    inPod('topologySpreadConstraints', (n, word) => ({
      topologyKey: `k${n}`,
      maxSkew: word.length,
      whenUnsatisfiable: 'DoNotSchedule',
    })),
    inPod('volumes', (n, word) => ({ name: `v${n}`, configMap: { name: word } })),
    inContainer('env', variable),
    inContainer('ports', (n, word) => ({ containerPort: 80 + n, name: word + n })),
    inContainer('volumeMounts', mount),
    inContainer('volumeDevices', device),
    list(pod(), 'spec.ephemeralContainers', (n) => container(n, 'i'), ephemeral),
    inEphemeral('env', variable),
    inEphemeral('volumeMounts', (n) => ({ mountPath: `/m${n}`, name: `v${n}` })),
    inEphemeral('volumeDevices', device),
    status(pod(), 'podIPs', address, { frozen: 2 }),
    status(pod(), 'hostIPs', address, { frozen: 2, beside: { status: { hostIP: address(0).ip } } }),
    status(pod({ resourceClaims: NUMBERS.map((n) => resourceClaim(n)) }), 'resourceClaimStatuses', resourceClaim),
  ];
}

function admissionLists() {
  const admission = (version, kind, fields) => of(`admissionregistration.k8s.io/${version}`, kind, fields);
  const matchConstraints = { resourceRules: rules };
  const validating = admission('v1', 'ValidatingAdmissionPolicy', {
    spec: { matchConstraints, validations: [{ expression: 'true' }] },
  });
  const mutations = [{ patchType: 'JSONPatch', jsonPatch: { expression: "[JSONPatch{op: 'remove', path: '/a'}]" } }];
  const mutating = { spec: { matchConstraints, mutations, reinvocationPolicy: 'Never' } };
  return [
    ...['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'].flatMap((kind) => [
      list(admission('v1', kind), 'webhooks', webhook),
      list(admission('v1', kind, { webhooks: [webhook(0, 'a')] }), 'webhooks.[].matchConditions', expression),
    ]),
    list(validating, 'spec.matchConditions', expression),
    list(validating, 'spec.variables', expression),
    ...['v1alpha1', 'v1beta1'].map((version) =>
      list(admission(version, 'MutatingAdmissionPolicy', mutating), 'spec.matchConditions', expression),
    ),
  ];
}

function conditionLists() {
  const flowControl = 'flowcontrol.apiserver.k8s.io/v1';
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' };
  const apiService = { group: 'a.example', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1 };
  return [
    named(Namespace, 'a'),
    node,
    claim('a'),
    pod(),
    service,
    of('v1', 'ReplicationController', { spec: { template } }),
    ...['DaemonSet', 'Deployment', 'ReplicaSet', 'StatefulSet'].map((kind) => workload(kind)),
    of('apiregistration.k8s.io/v1', 'APIService', { spec: apiService }, 'v1.a.example'),
    of('autoscaling/v2', 'HorizontalPodAutoscaler', { spec: { scaleTargetRef, maxReplicas: 1 } }),
    of('batch/v1', 'Job', { spec: { template: { spec: { containers: [app], restartPolicy: 'Never' } } } }),
    of(flowControl, 'FlowSchema', { spec: { priorityLevelConfiguration: { name: 'catch-all' } } }),
    of(flowControl, 'PriorityLevelConfiguration', {
      spec: { type: 'Limited', limited: { limitResponse: { type: 'Reject' } } },
    }),
    ...['v1', 'v1beta1'].map((version) =>
      of(`networking.k8s.io/${version}`, 'ServiceCIDR', { spec: { cidrs: ['10.99.0.0/24'] } }),
    ),
    of('policy/v1', 'PodDisruptionBudget', { spec: {} }),
  ].map((object) => status(object, 'conditions', condition));
}

function podCertificateRequest() {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const names = {
    podName: 'a',
    podUID: 'a',
    serviceAccountName: 'a',
    serviceAccountUID: 'a',
    nodeName: 'a',
    nodeUID: 'a',
  };
  return of('certificates.k8s.io/v1alpha1', 'PodCertificateRequest', {
    spec: {
      ...names,
      signerName: 'a.example/signer',
      pkixPublicKey: publicKey.export({ type: 'spki', format: 'der' }).toString('base64'),
      proofOfPossession: sign(null, Buffer.from(names.podUID), privateKey).toString('base64'),
    },
  });
}

export function mergedLists() {
  const migration = of('storagemigration.k8s.io/v1alpha1', 'StorageVersionMigration', {
    spec: { resource: { version: 'v1', resource: 'secrets' } },
  });
  const consumer = (n, word) => ({ uid: `u${n}`, resource: 'pods', name: word });
  return [
    ...podLists(),
    ...admissionLists(),
    ...conditionLists(),
    list(named(ConfigMap, 'a'), 'metadata.finalizers', (n) => `a.example/f${n}`),
    list(named(ConfigMap, 'a'), 'metadata.ownerReferences', (n, word) => ({ ...ConfigMap, uid: `u${n}`, name: word })),
    list(service, 'spec.ports', (n, word) => ({ port: 80 + n, name: word + n })),
    list(of('v1', 'ServiceAccount'), 'secrets', (n) => ({ name: `s${n}` })),
    list(node, 'spec.podCIDRs', (n) => ['10.1.0.0/24', 'fd01::/64'][n], { frozen: 2 }),
    status(node, 'addresses', (n, word) => ({ type: `T${n}`, address: word })),
    list(of('storage.k8s.io/v1', 'CSINode', { spec: {} }), 'spec.drivers', (n) => ({ name: `d${n}`, nodeID: 'a' })),
    status(podCertificateRequest(), 'conditions', (n, word) => ({ ...condition(n, word), type: 'Denied' }), {
      frozen: 1,
    }),
    status(migration, 'conditions', (n, word) => ({
      type: `T${n}`,
      status: 'True',
      reason: word,
      lastUpdateTime: TIME,
    })),
    ...['v1', 'v1beta1', 'v1beta2'].map((version) =>
      status(of(`resource.k8s.io/${version}`, 'ResourceClaim', { spec: {} }), 'reservedFor', consumer, {
        beside: { status: { allocation: {} } },
      }),
    ),
  ];
}

/** The merged lists on which the server cannot be seen to merge, each with the reason. */
export const UNOBSERVABLE = {
  'apiextensions.v1.JSONSchemaProps.x-kubernetes-validations': 'it is inside spec.versions, which is replaced whole',
  'core.v1.ComponentStatus.conditions': 'the kind is read-only',
  'core.v1.ContainerStatus.allocatedResourcesStatus': 'it is inside status.containerStatuses, which is replaced whole',
  'core.v1.ContainerStatus.volumeMounts': 'it is inside status.containerStatuses, which is replaced whole',
  'core.v1.EphemeralContainer.ports': 'an ephemeral container may have no ports',
  'storagemigration.v1alpha1.StorageVersionMigrationList.items': 'a list of objects cannot be patched',
};
