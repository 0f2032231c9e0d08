import { describe } from 'vitest';

import {
  CONTROLLER_REVISION,
  DAEMON_SET,
  DEPLOYMENT,
  long,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  STATEFUL_SET,
  verdicts,
} from './tables.js';

describe.each([DEPLOYMENT, REPLICA_SET, DAEMON_SET, STATEFUL_SET])(
  'the selector and template of a $kind',
  (workload) => {
    verdicts(
      workload,
      'spec',
      `
    selector: null => selector
    selector: {matchLabels: null} => selector
    selector: {matchLabels: {app: shop}} => template.metadata.labels
    selector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]} => template.metadata.labels
    selector: {matchExpressions: [{key: a b, operator: Exists}]} => selector.matchExpressions[0].key
    minReadySeconds: -1 => minReadySeconds
    template: {spec: {restartPolicy: Never}} => template.spec.restartPolicy
    template: {spec: {activeDeadlineSeconds: 5}} => template.spec.activeDeadlineSeconds
    template: {spec: {containers: [{name: a}]}} => template.spec.containers[0].image
    template: {spec: {volumes: [{name: a, gcePersistentDisk: {pdName: a}}]}}
  `,
    );
  },
);

describe('Deployments', () => {
  verdicts(
    DEPLOYMENT,
    'spec',
    `
    replicas: -1 => replicas
    revisionHistoryLimit: -1 => revisionHistoryLimit
    minReadySeconds: 600 => minReadySeconds
    progressDeadlineSeconds: 0 => progressDeadlineSeconds
    strategy: {type: OnDelete} => strategy.type
    strategy: {type: Recreate, rollingUpdate: {}} => strategy.rollingUpdate
    strategy: {rollingUpdate: {maxSurge: 200%, maxUnavailable: 0}}
    strategy: {rollingUpdate: {maxSurge: '1'}} => strategy.rollingUpdate.maxSurge
    strategy: {rollingUpdate: {maxUnavailable: 101%}} => strategy.rollingUpdate.maxUnavailable
    strategy: {rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}} => strategy.rollingUpdate.maxUnavailable
  `,
  );
  verdicts(
    DEPLOYMENT,
    'metadata',
    `
    annotations: {deprecated.deployment.rollback.to: '-1'} => annotations[deprecated.deployment.rollback.to]
    finalizers: [mine] => finalizers[0]
  `,
  );
});

describe('DaemonSets', () => {
  verdicts(
    DAEMON_SET,
    'spec.updateStrategy',
    `
    type: Recreate => type
    type: OnDelete, rollingUpdate: {maxSurge: any}
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    rollingUpdate: {maxUnavailable: ''} => rollingUpdate.maxUnavailable
    rollingUpdate: {maxSurge: 1} => rollingUpdate.maxSurge
    rollingUpdate: {maxSurge: 101%, maxUnavailable: 0} => rollingUpdate.maxSurge
    rollingUpdate: {maxUnavailable: 0} => rollingUpdate.maxUnavailable
  `,
  );
});

describe('StatefulSets', () => {
  const claim = (name: string) =>
    `{metadata: {name: '${name}'}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`;
  const mounting = 'containers: [{name: a, image: a, volumeMounts: [{name: data, mountPath: /a}]}]';
  verdicts(
    STATEFUL_SET,
    'spec',
    `
    revisionHistoryLimit: -1
    serviceName: a.b => serviceName
    template: {spec: {hostname: a.b, subdomain: a.b}}
    podManagementPolicy: Ordered => podManagementPolicy
    ordinals: {start: -1} => ordinals.start
    persistentVolumeClaimRetentionPolicy: {whenScaled: Keep} => persistentVolumeClaimRetentionPolicy.whenScaled
    updateStrategy: {type: OnDelete}
    updateStrategy: {type: OnDelete, rollingUpdate: {}} => updateStrategy.rollingUpdate
    updateStrategy: {rollingUpdate: {maxUnavailable: any}}
    updateStrategy: {rollingUpdate: {partition: -1}} => updateStrategy.rollingUpdate.partition
    template: {spec: {${mounting}}} => template.spec.containers[0].volumeMounts[0].name
    template: {spec: {${mounting}}}, volumeClaimTemplates: [${claim('data')}, ${claim('data')}]
    template: {spec: {volumes: [{name: data, nfs: {}}]}}, volumeClaimTemplates: [${claim('data')}]
    volumeClaimTemplates: [${claim('a.b')}] => volumeClaimTemplates[0].metadata.name
    volumeClaimTemplates: [${claim('')}] => volumeClaimTemplates[0].metadata.name
    volumeClaimTemplates: [{metadata: {name: a}}] => volumeClaimTemplates[0].spec.accessModes
  `,
  );
  verdicts(
    STATEFUL_SET,
    'metadata',
    `
    name: ${long(63)}
    name: a.b => name
  `,
  );
});

describe('ReplicationControllers and ControllerRevisions', () => {
  verdicts(
    REPLICATION_CONTROLLER,
    'spec',
    `
    selector: {}
    selector: {app: shop} => template.metadata.labels.app
    selector: {app: web}, template: null => template
    template: {metadata: null} => selector
    template: {spec: {restartPolicy: OnFailure}} => template.spec.restartPolicy
    replicas: -1 => replicas
  `,
  );
  verdicts(
    CONTROLLER_REVISION,
    '',
    `
    data: null => data
    data: [1] => data
    revision: -1 => revision
  `,
  );
});
