import { describe } from 'vitest';

import { changed, DEPLOYMENT, long, POD, POD_TEMPLATE, verdicts } from './tables.js';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';

describe('the spec', () => {
  verdicts(
    POD,
    'spec',
    `
    restartPolicy: never => restartPolicy
    activeDeadlineSeconds: 0 => activeDeadlineSeconds
    terminationGracePeriodSeconds: -1, imagePullSecrets: [{name: Not A Name}], schedulerName: Not A Name
    serviceAccountName: A => serviceAccountName
    serviceAccount: A
    serviceAccountName: null, serviceAccount: A => serviceAccount
    readinessGates: [{conditionType: a b}] => readinessGates[0].conditionType
    nodeName: A => nodeName
    nodeSelector: {a: b c} => nodeSelector.a
    schedulingGates: [{name: a}, {name: a}] => schedulingGates[1].name
    schedulingGates: [{name: a}], nodeName: a => nodeName
  `,
  );
  verdicts(
    POD_TEMPLATE,
    'template',
    `
    metadata: {name: Not A Name, finalizers: [a b]}
    metadata: {labels: {a: b c}} => metadata.labels.a
    spec: null => spec.containers
    spec: {priority: 5, priorityClassName: system-any, overhead: {cpu: 1}, preemptionPolicy: Never}
    spec: {priorityClassName: A} => spec.priorityClassName
    spec: {preemptionPolicy: ''} => spec.preemptionPolicy
    spec: {runtimeClassName: ''} => spec.runtimeClassName
    spec: {overhead: {gpu: 1}} => spec.overhead.gpu
  `,
  );
});

describe('DNS', () => {
  const domains = (count: number, length: number) => Array.from({ length: count }, () => long(length)).join(', ');
  verdicts(
    POD,
    'spec',
    `
    dnsPolicy: Cluster => dnsPolicy
    dnsPolicy: None => dnsConfig.nameservers
    dnsPolicy: None, dnsConfig: {nameservers: [010.0.0.1], searches: [., _tcp.example.com.]}
    dnsConfig: {nameservers: [dns]} => dnsConfig.nameservers[0]
    dnsConfig: {nameservers: [10.0.0.1, 10.0.0.2, 10.0.0.3, 10.0.0.4]} => dnsConfig.nameservers
    dnsConfig: {searches: [Example.com]} => dnsConfig.searches[0]
    dnsConfig: {searches: [${domains(33, 1)}]} => dnsConfig.searches
    dnsConfig: {searches: [${domains(10, 204)}]} => dnsConfig.searches
    dnsConfig: {options: [{value: a}]} => dnsConfig.options[0].name
    hostAliases: [{hostnames: [a]}] => hostAliases[0].ip
    hostAliases: [{ip: '::1', hostnames: [a_b]}] => hostAliases[0].hostnames[0]
    hostname: a.b => hostname
    subdomain: a.b => subdomain
    hostnameOverride: Not A Name
  `,
  );
});

describe('tolerations', () => {
  verdicts(
    changed(POD, 'spec', 'tolerations: [{}]'),
    'spec.tolerations.0',
    `
    operator: Exists
    effect: NoSchedule => operator
    key: a b => key
    key: a, operator: In => operator
    key: a, value: b c => value
    key: a, value: b, operator: Exists => value
    key: a, effect: NoRun => effect
    key: a, tolerationSeconds: 0 => effect
  `,
  );
});

describe('affinity', () => {
  const term = (requirements: string) => `${REQUIRED}: {nodeSelectorTerms: [{${requirements}}]}`;
  const TERM = `${REQUIRED}.nodeSelectorTerms[0]`;
  verdicts(
    changed(POD, 'spec', 'affinity: {}'),
    'spec.affinity.nodeAffinity',
    `
    ${REQUIRED}: {} => ${REQUIRED}.nodeSelectorTerms
    ${term('')}
    ${term('matchExpressions: [{key: a, operator: Gt, values: [b]}]')}
    ${term('matchExpressions: [{key: a, operator: In}]')} => ${TERM}.matchExpressions[0].values
    ${term('matchExpressions: [{key: a, operator: Exists, values: [a]}]')} => ${TERM}.matchExpressions[0].values
    ${term('matchExpressions: [{key: a, operator: In, values: [a b]}]')} => ${TERM}.matchExpressions[0].values[0]
    ${term('matchFields: [{key: spec.a, operator: In, values: [a]}]')} => ${TERM}.matchFields[0].key
    ${term('matchFields: [{key: metadata.name, operator: In, values: [a, b]}]')} => ${TERM}.matchFields[0].values
    ${PREFERRED}: [{weight: 1, preference: {matchExpressions: [{key: a, operator: In, values: [a b]}]}}]
    ${PREFERRED}: [{preference: {}}] => ${PREFERRED}[0].weight
  `,
  );
  const apart = `affinity: {podAntiAffinity: {${REQUIRED}: [{topologyKey: zone}]}}`;
  const labelled = changed(POD, '', `metadata: {labels: {app: web}}, spec: {${apart}}`);
  verdicts(
    labelled,
    `spec.affinity.podAntiAffinity.${REQUIRED}.0`,
    `
    topologyKey: '' => topologyKey
    namespaces: [a.b] => namespaces[0]
    namespaceSelector: {matchExpressions: [{key: a, operator: Is}]} => namespaceSelector.matchExpressions[0].operator
    matchLabelKeys: [a] => matchLabelKeys
    labelSelector: {}, matchLabelKeys: [a], mismatchLabelKeys: [a] => matchLabelKeys[0]
    labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app] => matchLabelKeys[0]
    labelSelector: {matchLabels: {app: web}}, mismatchLabelKeys: [app]
    labelSelector: {matchLabels: {tier: web}}, matchLabelKeys: [tier]
  `,
  );
  verdicts(
    changed(DEPLOYMENT, 'spec.template.spec', apart),
    `spec.template.spec.affinity.podAntiAffinity.${REQUIRED}.0`,
    `
    labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app]
    labelSelector: {matchLabels: {app: web}, matchExpressions: [{key: app, operator: Exists}]}, matchLabelKeys: [app] => matchLabelKeys[0]
  `,
  );
});

describe('topology spread', () => {
  const constraint = '{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}';
  const spread = `topologySpreadConstraints: [${constraint}]`;
  verdicts(
    changed(POD, '', `metadata: {labels: {app: web}}, spec: {${spread}}`),
    'spec.topologySpreadConstraints.0',
    `
    topologyKey: not a key
    maxSkew: 0 => maxSkew
    whenUnsatisfiable: null => whenUnsatisfiable
    minDomains: 2 => minDomains
    nodeTaintsPolicy: honor => nodeTaintsPolicy
    labelSelector: {}, matchLabelKeys: [a b] => matchLabelKeys[0]
    labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app] => matchLabelKeys[0]
  `,
  );
  verdicts(
    changed(DEPLOYMENT, 'spec.template.spec', spread),
    'spec.template.spec.topologySpreadConstraints.0',
    `
    labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app]
  `,
  );
  verdicts(
    POD,
    'spec',
    `topologySpreadConstraints: [${constraint}, ${constraint}] => topologySpreadConstraints[1].topologyKey`,
  );
});
