import { expect, test } from 'vitest';

import { healthOf } from '../../src/entry/index.js';
import { reported } from './reported.js';

const GATEWAY = 'gateway.networking.k8s.io';
const toEdge = { spec: { parentRefs: [{ name: 'edge' }] } };
const parent = (name, conditions) => ({ parentRef: { name }, conditions });
const rolledOut = { observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1 };

const READY = [
  ['ConfigMap'],
  ['Role.rbac.authorization.k8s.io'],
  ['StorageClass.storage.k8s.io'],
  ['Service', { loadBalancer: {} }, { spec: { type: 'LoadBalancer' } }],
  ['Ingress.networking.k8s.io', { loadBalancer: {} }],
  ['CronJob.batch', { lastScheduleTime: '2025-01-01T00:00:00Z' }, { spec: { suspend: true } }],
  ['PodDisruptionBudget.policy', { observedGeneration: 1, conditions: 'DisruptionAllowed=False' }],
  ['HorizontalPodAutoscaler.autoscaling', { observedGeneration: 1, conditions: 'ScalingActive=False' }],
  ['Deployment.apps', rolledOut, { spec: { paused: true } }],
  ['Pod', { phase: 'Succeeded', conditions: 'Ready=False' }],
  [`ReferenceGrant.${GATEWAY}`],
  [`HTTPRoute.${GATEWAY}`, { parents: [parent('old', 'Accepted=False@1'), parent('edge', 'Accepted=True@2')] }, toEdge],
  ['IngressRoute.traefik.io'],
  ['ServiceMonitor.monitoring.coreos.com'],
  ['Alert.notification.toolkit.fluxcd.io'],
  ['Application.argoproj.io', { health: { status: 'Healthy' }, sync: { status: 'Synced' } }],
  ['WorkflowTemplate.argoproj.io'],
  ['Rollout.argoproj.io', { ...rolledOut, observedGeneration: '2' }],
  ['Certificate.cert-manager.io', 'Ready=True Issuing=True/Renewing'],
  ['ScaledObject.keda.sh', 'Ready=Unknown Paused=True'],
  ['Cluster.postgresql.cnpg.io', 'Ready=False cnpg.io/hibernation=True'],
  ['Database.postgresql.cnpg.io', { applied: true }],
  ['Cluster.cluster.x-k8s.io', { phase: 'Provisioned', conditions: 'Available=True RollingOut=False' }],
  ['DockerCluster.infrastructure.cluster.x-k8s.io', { initialization: { provisioned: true } }],
  ['DockerMachineTemplate.infrastructure.cluster.x-k8s.io'],
  ['KafkaNodePool.kafka.strimzi.io', { observedGeneration: 2, conditions: [] }],
  ['KafkaRebalance.kafka.strimzi.io', 'ProposalReady=True'],
  ['ProviderConfig.aws.upbound.io'],
];

const PROGRESSING = [
  ['Deployment.apps', 'has not seen the latest', {}],
  ['Deployment.apps', 'it is paused: 0 of 1', { ...rolledOut, updatedReplicas: 0 }, { spec: { paused: true } }],
  [
    'Deployment.apps',
    'has not seen',
    { observedGeneration: 1, conditions: 'Progressing=False/ProgressDeadlineExceeded' },
  ],
  ['Job.batch', 'it is suspended', 'Suspended=True', { spec: { suspend: true } }],
  ['Node', 'Ready is Unknown', 'Ready=Unknown'],
  [`Gateway.${GATEWAY}`, 'it has no Programmed condition yet', 'Accepted=True'],
  [
    `Gateway.${GATEWAY}`,
    'listener https: ResolvedRefs is False',
    { conditions: 'Accepted=True Programmed=True', listeners: [{ name: 'https', conditions: 'ResolvedRefs=False' }] },
  ],
  [`HTTPRoute.${GATEWAY}`, 'parent edge has not reported', { parents: [parent('edge', 'Accepted=True@1')] }, toEdge],
  [`TLSRoute.${GATEWAY}`, 'parent edge: Accepted is False', { parents: [parent('edge', 'Accepted=False')] }, toEdge],
  [`BackendTLSPolicy.${GATEWAY}`, 'no Gateway has reported'],
  ['Issuer.cert-manager.io', 'no Ready condition yet'],
  [
    'Kustomization.kustomize.toolkit.fluxcd.io',
    'it is suspended',
    { observedGeneration: 1 },
    { spec: { suspend: true } },
  ],
  ['HelmRelease.helm.toolkit.fluxcd.io', 'has not seen', 'Stalled=True@1 Ready=False@1'],
  ['Application.argoproj.io', 'ComparisonError', { health: { status: 'Healthy' }, conditions: 'ComparisonError=' }],
  ['Rollout.argoproj.io', 'it is paused: CanaryPauseStep', { pauseConditions: [{ reason: 'CanaryPauseStep' }] }],
  ['Rollout.argoproj.io', 'InvalidSpec', 'InvalidSpec=True'],
  ['Workflow.argoproj.io', 'its phase is Running', { phase: 'Running' }],
  ['Sensor.argoproj.io', 'TriggersProvided is False', 'Deployed=True TriggersProvided=False'],
  ['Alertmanager.monitoring.coreos.com', 'Available is Degraded', 'Available=Degraded Reconciled=True'],
  ['PodMonitor.monitoring.coreos.com', 'workload k8s', { bindings: [{ name: 'k8s', conditions: 'Accepted=False' }] }],
  ['ClusterExternalSecret.external-secrets.io', 'PartiallyReady', 'Ready=True PartiallyReady=True'],
  ['ScaledObject.keda.sh', 'Fallback is True', 'Ready=True Fallback=True'],
  ['Cluster.postgresql.cnpg.io', 'Upgrading cluster', { phase: 'Upgrading cluster', conditions: 'Ready=True' }],
  ['Service.serving.knative.dev', 'RevisionMissing', 'Ready=False/RevisionMissing'],
  ['KubeadmControlPlane.controlplane.cluster.x-k8s.io', 'has not reported'],
  ['KubeadmControlPlane.controlplane.cluster.x-k8s.io', 'RollingOut is True', 'Available=True RollingOut=True'],
  ['KafkaTopic.kafka.strimzi.io', 'NotReady is True', 'NotReady=True'],
  ['SealedSecret.bitnami.com', 'Synced is False', 'Synced=False'],
  ['Bucket.s3.aws.upbound.io', 'no Ready condition yet', undefined, { spec: { forProvider: {} } }],
  ['Bucket.s3.aws.upbound.io', 'LastAsyncOperation', 'Ready=True Synced=True LastAsyncOperation=False'],
  ['Function.pkg.crossplane.io', 'no Healthy condition yet', 'Installed=True'],
];

const FAILED = [
  ['Pod', 'it has failed: evicted', { phase: 'Failed', message: 'evicted' }],
  ['Job.batch', 'BackoffLimitExceeded', 'Failed=True/BackoffLimitExceeded'],
  ['CustomResourceDefinition.apiextensions.k8s.io', 'NamesAccepted', 'NamesAccepted=False'],
  ['CertificateRequest.cert-manager.io', 'Denied is True', 'Ready=False Denied=True'],
  ['Order.acme.cert-manager.io', 'its state is invalid: rate limit', { state: 'invalid', reason: 'rate limit' }],
  ['HelmRelease.helm.toolkit.fluxcd.io', 'RetriesExceeded', 'Stalled=True/RetriesExceeded@2 Ready=False@2'],
  ['Rollout.argoproj.io', 'RolloutAborted', 'Progressing=False/RolloutAborted'],
  ['Workflow.argoproj.io', 'its phase is Error', { phase: 'Error' }],
  ['Backup.postgresql.cnpg.io', 'its phase is failed', { phase: 'failed' }],
  ['Machine.cluster.x-k8s.io', 'no such image', { observedGeneration: 2, failureMessage: 'no such image' }],
];

test.each(READY)('a %s is ready (%#)', (groupKind, status, rest) => {
  expect(healthOf(reported(groupKind, status, rest)).state).toBe('ready');
});

test.for([...PROGRESSING.map((row) => ['progressing', ...row]), ...FAILED.map((row) => ['failed', ...row])])(
  'a $1 is $0: $2',
  ([state, groupKind, reason, status, rest]) => {
    expect(healthOf(reported(groupKind, status, rest))).toEqual({ state, reason: expect.stringContaining(reason) });
  },
);

test.each([
  'Deployment.t.example',
  'Gateway.notgateway.networking.k8s.io',
  'Bucket.notcrossplane.io',
  'Snapshot.snapshot.storage.k8s.io',
  'constructor.toString',
])('the rule of a namesake does not apply to a %s', (groupKind) => {
  expect(healthOf(reported(groupKind)).state).toBe('unknown');
});

test('nothing is known of an Application that waits for a manual sync', () => {
  const status = { health: { status: 'Missing' }, sync: { status: 'OutOfSync' } };
  const stateWith = (spec) => healthOf(reported('Application.argoproj.io', status, { spec })).state;
  expect([stateWith({}), stateWith({ syncPolicy: { automated: {} } })]).toEqual(['unknown', 'progressing']);
});
