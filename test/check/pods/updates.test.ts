import { describe, test } from 'vitest';

import { expectVerdict } from '../../support/verdicts.js';
import {
  changed,
  CONTROLLER_REVISION,
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  JOB,
  POD,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  STATEFUL_SET,
  verdicts,
} from './tables.js';

describe('Pods', () => {
  verdicts(
    POD,
    'spec.containers.0',
    `
    -> image: app:latest
    imagePullPolicy: IfNotPresent -> image: app:latest => imagePullPolicy
    -> imagePullPolicy: IfNotPresent, tty: false, args: []
    -> args: [a] => args
    -> securityContext: {} => securityContext
    securityContext: {} -> securityContext: {runAsUser: 0} => securityContext.runAsUser
    resources: {limits: {cpu: 1}} -> resources: {limits: {cpu: 1000m}, requests: {cpu: 1}}
    resources: {limits: {cpu: 1}} -> resources: {limits: {cpu: 2}} => resources.limits.cpu
  `,
  );
  verdicts(
    POD,
    'spec',
    `
    -> enableServiceLinks: true, dnsPolicy: ClusterFirst, priority: 0, securityContext: {}, nodeSelector: {}
    -> automountServiceAccountToken: false => automountServiceAccountToken
    -> preemptionPolicy: Never => preemptionPolicy
    -> serviceAccountName: other => serviceAccountName
    -> nodeSelector: {a: b} => nodeSelector
    volumes: [{name: a}] -> volumes: [{name: b, image: {}}, {name: a}]
    activeDeadlineSeconds: 9 -> activeDeadlineSeconds: 8
    activeDeadlineSeconds: 9 -> activeDeadlineSeconds: 10 => activeDeadlineSeconds
    tolerations: [{key: a}] -> tolerations: [{key: b}, {key: a}]
    tolerations: [{key: a}] -> tolerations: [{key: b}] => tolerations
    -> tolerations: [{operator: Exists}] => tolerations
    -> schedulingGates: [{name: a}] => schedulingGates[0].name
  `,
  );
  const terms = (...keys: string[]) =>
    `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [${keys.map((key) => `{key: ${key}, operator: Exists}`).join(', ')}]}]}}}`;
  verdicts(
    changed(POD, 'spec', 'schedulingGates: [{name: a}]'),
    'spec',
    `
    -> schedulingGates: [], nodeSelector: {a: b}, ${terms('a')}
    nodeSelector: {a: b} -> nodeSelector: {a: c} => nodeSelector.a
    ${terms('a')} -> ${terms('a', 'b')}
    ${terms('a')} -> ${terms('b', 'a')} => affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
  `,
  );
  const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io/app';
  verdicts(
    POD,
    'metadata',
    `
    annotations: {${APP_ARMOR}: unconfined} -> annotations: {${APP_ARMOR}: unconfined, a: b}
    -> annotations: {${APP_ARMOR}: unconfined} => annotations[${APP_ARMOR}]
  `,
  );
});

test('a null removes a limit in an update, and is 0 in a create', async () => {
  const at = 'spec.template.spec.containers.0';
  const old = changed(DEPLOYMENT, at, 'resources: {requests: {cpu: 1}, limits: {cpu: 1}}');
  const unlimited = structuredClone(old);
  unlimited.spec.template.spec.containers[0].resources.limits.cpu = null;
  await expectVerdict(unlimited, undefined, { old });
  await expectVerdict(unlimited, undefined, { old: unlimited });
  await expectVerdict(unlimited, 'spec.template.spec.containers[0].resources.requests.cpu');
});

describe('selectors', () => {
  const relabelled = 'template: {metadata: {labels: {app: shop}}}';
  for (const workload of [DEPLOYMENT, REPLICA_SET, DAEMON_SET, STATEFUL_SET])
    verdicts(workload, 'spec', `-> selector: {matchLabels: {app: shop}}, ${relabelled} => selector.matchLabels.app`);
  verdicts(
    REPLICATION_CONTROLLER,
    'spec',
    `
    -> selector: {app: shop}, ${relabelled}
    -> ${relabelled} => template.metadata.labels.app
  `,
  );
});

describe('StatefulSets', () => {
  const claim = (size: string, more = '') =>
    `volumeClaimTemplates: [{${more}metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: ${size}}}}}]`;
  verdicts(
    STATEFUL_SET,
    'spec',
    `
    -> replicas: 2, ordinals: {start: 1}, minReadySeconds: 1, revisionHistoryLimit: 1, podManagementPolicy: OrderedReady
    -> serviceName: a => serviceName
    -> podManagementPolicy: Parallel => podManagementPolicy
    -> ${claim('1Gi')} => volumeClaimTemplates
    ${claim('1Gi')} -> ${claim('1024Mi', 'apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Pending}, ')}
    ${claim('1Gi')} -> ${claim('2Gi')} => volumeClaimTemplates[0].spec.resources.requests.storage
    -> updateStrategy: {type: OnDelete} => updateStrategy.rollingUpdate
    updateStrategy: {type: RollingUpdate} -> updateStrategy: {type: OnDelete}
  `,
  );
});

describe('Jobs', () => {
  const placed = 'template: {metadata: {labels: {a: b}}, spec: {nodeSelector: {a: b}, affinity: {nodeAffinity: {}}}}';
  verdicts(
    JOB,
    'spec',
    `
    -> parallelism: 3, backoffLimit: 1, suspend: true, activeDeadlineSeconds: 5, podReplacementPolicy: Failed
    -> completions: 2 => completions
    parallelism: 2 -> parallelism: null => completions
    parallelism: 2 -> parallelism: 2, completions: 1 => completions
    -> completionMode: Indexed => completionMode
    -> managedBy: example.com/a => managedBy
    -> podFailurePolicy: {} => podFailurePolicy
    -> manualSelector: true
    -> selector: {matchLabels: {job-name: web}} => selector.matchLabels.job-name
    -> template: {metadata: {labels: {job-name: web}}, spec: {terminationGracePeriodSeconds: 30}}
    -> template: {metadata: {labels: {job-name: other}}} => template.metadata.labels.job-name
    -> ${placed} => template.metadata.labels.a
    suspend: true -> ${placed}
    suspend: true -> suspend: true, template: {spec: {hostname: a}} => template.spec.hostname
  `,
  );
  verdicts(
    changed(JOB, 'spec', 'completionMode: Indexed, completions: 2'),
    'spec',
    `
    -> completions: 3, parallelism: 3
    -> completions: 3 => completions
  `,
  );
  verdicts(
    changed(JOB, 'spec', 'manualSelector: true, selector: {}, template: {metadata: {labels: {a: b}}}'),
    'spec',
    `
    -> selector: {matchLabels: {a: b}} => selector.matchLabels
    -> manualSelector: false => manualSelector
  `,
  );
});

describe('other workloads', () => {
  verdicts(DEPLOYMENT, 'spec', '-> strategy: {type: Recreate}');
  verdicts(DAEMON_SET, 'spec', '-> updateStrategy: {type: OnDelete}');
  verdicts(CRON_JOB, 'spec', `-> schedule: '@hourly', jobTemplate: {spec: {completions: 2}}`);
  verdicts(
    CONTROLLER_REVISION,
    '',
    `
    -> revision: 2
    -> data: {a: 2} => data
  `,
  );
});
