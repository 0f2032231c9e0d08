import { describe, expect, test } from 'vitest';

import { partitionInput, subjectsOf } from '../../src/check/input.js';
import { checkReferences } from '../../src/check/warnings/dangling-reference.js';
import { check } from '../../src/entry/check.js';

const object =
  (apiVersion, kind) =>
  (id, fields = {}, metadata = {}) => {
    const [name, namespace] = id.split('/').toReversed();
    return { apiVersion, kind, metadata: { name, namespace, ...metadata }, ...fields };
  };
const [ConfigMap, Secret, Account, Claim] = ['ConfigMap', 'Secret', 'ServiceAccount', 'PersistentVolumeClaim'].map(
  (kind) => object('v1', kind),
);
const [Role, ClusterRole, RoleBinding] = ['Role', 'ClusterRole', 'RoleBinding'].map((kind) =>
  object('rbac.authorization.k8s.io/v1', kind),
);
const withSpec = (apiVersion, kind) => (id, spec, metadata) => object(apiVersion, kind)(id, { spec }, metadata);
const Service = withSpec('v1', 'Service');
const Budget = withSpec('policy/v1', 'PodDisruptionBudget');

const HTTP = { name: 'http', containerPort: 8080 };
const workload = (id, { kind = 'Deployment', labels = { app: 'web' }, container, pod, ...spec } = {}) =>
  withSpec('apps/v1', kind)(id, {
    ...spec,
    template: { metadata: { labels }, spec: { containers: [{ name: 'app', ports: [HTTP], ...container }], ...pod } },
  });
const reading = (valueFrom, id = 'web') => workload(id, { container: { env: [{ name: 'A', valueFrom }] } });
const mounting = (volume, subPath) =>
  workload('web', {
    pod: { volumes: [{ name: 'v', ...volume }] },
    container: { volumeMounts: [{ name: 'v', subPath }] },
  });
const ingress = (id, port) =>
  withSpec('networking.k8s.io/v1', 'Ingress')(id, { defaultBackend: { service: { name: 'web', port } } });
const autoscaler = (target, metrics) =>
  withSpec('autoscaling/v2', 'HorizontalPodAutoscaler')('web', {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', ...target },
    metrics,
  });
const webhook = (service) =>
  object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration')('hook', {
    webhooks: [{ clientConfig: { service: { name: 'web', namespace: 'a', ...service } } }],
  });
const binding = (id, kind, ...namespaces) =>
  RoleBinding(id, {
    roleRef: { kind, name: 'reader' },
    subjects: namespaces.map((namespace) => ({ kind: 'ServiceAccount', name: 'web', namespace })),
  });
const route = (spec) => withSpec('gateway.networking.k8s.io/v1', 'HTTPRoute')('shop', spec);

const DATA = { data: { host: 'db' } };
const PORTS = { ports: [{ name: 'http', port: 80 }] };
const HOST = { name: 'db', key: 'host' };
const PORT = { name: 'db', key: 'port' };
const items = (key) => [{ key, path: 'conf/file' }];

async function found(rule, objects, options) {
  const findings = await check(objects, options);
  return findings.filter((each) => each.rule === rule).map(({ path, message }) => `${path}: ${message}`);
}

describe('dangling-reference', () => {
  const WRONG = [
    [
      'configMapKeyRef.key: the ConfigMap "db" has no key "hots"; did you mean "host"?',
      ConfigMap('db', DATA),
      reading({ configMapKeyRef: { name: 'db', key: 'hots' } }),
    ],
    [
      'secretKeyRef.key: the Secret "db" has no key "port"',
      Secret('db', { stringData: DATA.data }),
      reading({ secretKeyRef: PORT }),
    ],
    ['under binaryData', ConfigMap('db', { binaryData: { host: 'ZGI=' } }), reading({ configMapKeyRef: HOST })],
    ['no such Secret, but the ConfigMap "db" has this key', ConfigMap('db', DATA), reading({ secretKeyRef: HOST })],
    ['name: the Secret "db" is in the namespace "a"', Secret('a/db', DATA), reading({ secretKeyRef: HOST }, 'b/web')],
    ['secret.items[0].key', Secret('db', DATA), mounting({ secret: { secretName: 'db', items: items('user') } })],
    [
      'sources[0].configMap.items[0].key',
      ConfigMap('db', DATA),
      mounting({ projected: { sources: [{ configMap: { name: 'db', items: items('user') } }] } }),
    ],
    [
      'subPath: the ConfigMap "db" has no key "app.conf"; it has host',
      ConfigMap('db', DATA),
      mounting({ configMap: { name: 'db' } }, 'app.conf'),
    ],
    [
      'subPath: the volume has no item',
      ConfigMap('db', DATA),
      mounting({ configMap: { name: 'db', items: items('host') } }, 'host'),
    ],
    [
      'claimName: the PersistentVolumeClaim "c" is in',
      Claim('a/c'),
      workload('b/web', { pod: { volumes: [{ persistentVolumeClaim: { claimName: 'c' } }] } }),
    ],
    [
      'serviceAccountName: the ServiceAccount',
      Account('a/web'),
      workload('b/web', { pod: { serviceAccountName: 'web' } }),
    ],
    [
      'httpGet.port: this container has no port named "health"',
      workload('web', { container: { readinessProbe: { httpGet: { port: 'health' } } } }),
    ],
    ['the Pod has no container "ap"', reading({ resourceFieldRef: { containerName: 'ap' } })],
    [
      'spec.selector.app: the selector matches no Pod',
      workload('web-deployment'),
      Service('web-svc', { selector: { app: 'shop' } }),
    ],
    ['have no label tier', workload('web'), Service('web', { selector: { app: 'web', tier: 'front' } })],
    [
      'have app: "frontend"',
      workload('web', { labels: { app: 'frontend' } }),
      Service('shop', { selector: { app: 'frontned' } }),
    ],
    [
      'spec.selector: the Deployment "web" is in the namespace "a"',
      workload('a/web'),
      Service('b/web', { selector: { app: 'web' } }),
    ],
    [
      'spec.selector.matchLabels.app',
      workload('web'),
      Budget('web-pdb', { selector: { matchLabels: { app: 'shop' } } }),
    ],
    [
      'spec.selector.matchExpressions',
      workload('web'),
      Budget('web', { selector: { matchExpressions: [{ key: 'app', operator: 'DoesNotExist' }] } }),
    ],
    [
      'spec.podSelector',
      workload('web'),
      withSpec('networking.k8s.io/v1', 'NetworkPolicy')('web', { podSelector: { matchLabels: { app: 'shop' } } }),
    ],
    [
      'targetPort: the Deployment "web" has no port named "metrics"',
      workload('web'),
      Service('s', { selector: { app: 'web' }, ports: [{ targetPort: 'metrics' }] }),
    ],
    [
      'only for another protocol',
      workload('web'),
      Service('s', { selector: { app: 'web' }, ports: [{ targetPort: 'http', protocol: 'UDP' }] }),
    ],
    [
      'spec.serviceName: the input has no Service "db"',
      workload('db', { kind: 'StatefulSet', serviceName: 'db' }),
      Service('peers', { clusterIP: 'None', selector: { app: 'web' } }),
    ],
    [
      'those of the StatefulSet "db"',
      workload('db', { kind: 'StatefulSet', serviceName: 'peers' }),
      Service('peers', { selector: { app: 'db' } }),
    ],
    [
      'port.number: the Service "web" has no port 8080; it has 80',
      Service('web', PORTS),
      ingress('shop', { number: 8080 }),
    ],
    [
      'port.name: the Service "web" has no port named "https"',
      Service('web', PORTS),
      ingress('shop', { name: 'https' }),
    ],
    [
      'service.name: the Service "web" is in the namespace "a"',
      Service('a/web', PORTS),
      ingress('b/shop', { number: 80 }),
    ],
    ['backendRefs[0].port', Service('web', PORTS), route({ rules: [{ backendRefs: [{ name: 'web', port: 81 }] }] })],
    [
      'has no listener "tls"',
      withSpec('gateway.networking.k8s.io/v1', 'Gateway')('g', { listeners: [{ name: 'plain' }] }),
      route({ parentRefs: [{ name: 'g', sectionName: 'tls' }] }),
    ],
    ['has no port 443, which is the default', Service('a/web', PORTS), webhook()],
    ['service.port: the Service "web" has no port 9443', Service('a/web', PORTS), webhook({ port: 9443 })],
    ['service.namespace: the Service', Service('b/web', PORTS), webhook({ port: 80 })],
    ['scaleTargetRef.kind: the input has no "Deployment"', workload('web', { kind: 'StatefulSet' }), autoscaler()],
    [
      'scaleTargetRef.apiVersion: the Deployment "web" is in the API apps/v1',
      workload('web'),
      autoscaler({ apiVersion: 'v1' }),
    ],
    ['no replicas to scale', workload('web', { kind: 'DaemonSet' }), autoscaler({ kind: 'DaemonSet' })],
    ['has no container "main"', workload('web'), autoscaler({}, [{ containerResource: { container: 'main' } }])],
    ['roleRef.name: the Role "reader" is in the namespace "a"', Role('a/reader'), binding('b/x', 'Role')],
    ['but has the ClusterRole "reader"', ClusterRole('reader'), binding('b/x', 'Role')],
    [
      'subjects[0].namespace: the ServiceAccount "web" is in the namespace "a"',
      Account('a/web'),
      binding('a/x', 'Role', 'default'),
    ],
    [
      'endpoints[0].port',
      Service('web', PORTS, { labels: { app: 'web' } }),
      withSpec('monitoring.coreos.com/v1', 'ServiceMonitor')('m', {
        selector: { matchLabels: { app: 'web' } },
        endpoints: [{ port: 'metrics' }],
      }),
    ],
  ];
  test.each(WRONG)('%s', async (expected, ...objects) => {
    expect(await found('dangling-reference', objects)).toEqual([expect.stringContaining(expected)]);
  });

  test.each([
    ['an optional key', ConfigMap('db', DATA), reading({ configMapKeyRef: { ...PORT, optional: true } })],
    [
      'an optional volume',
      ConfigMap('db', DATA),
      mounting({ configMap: { name: 'db', optional: true, items: items('port') } }),
    ],
    ['a Secret with no keys yet', Secret('db'), reading({ secretKeyRef: PORT })],
    [
      'a key that a controller adds',
      Secret('db', DATA, { annotations: { 'secret-generator.v1.mittwald.de/autogenerate': 'port' } }),
      reading({ secretKeyRef: PORT }),
    ],
    ['a namesake elsewhere that lacks the key', Secret('a/db', DATA), reading({ secretKeyRef: PORT }, 'b/web')],
    [
      'a namesake elsewhere that a workload may read',
      Secret('a/db', DATA),
      workload('a/x'),
      reading({ secretKeyRef: HOST }, 'b/web'),
    ],
    [
      'a Secret that a Certificate makes',
      Secret('a/db', DATA),
      withSpec('cert-manager.io/v1', 'Certificate')('b/c', { secretName: 'db' }),
      reading({ secretKeyRef: HOST }, 'b/web'),
    ],
    [
      'a key that an ExternalSecret adds to a Secret',
      Secret('db', DATA),
      withSpec('external-secrets.io/v1', 'ExternalSecret')('db', { target: { creationPolicy: 'Merge' } }),
      reading({ secretKeyRef: PORT }),
    ],
    [
      'an account that is used under the older field',
      Account('a/web'),
      workload('a/web', { pod: { serviceAccount: 'web' } }),
      workload('b/web', { pod: { serviceAccountName: 'web' } }),
    ],
    [
      'a Service with a generated name',
      workload('web'),
      Service('', { selector: { app: 'db' } }, { generateName: 'db-' }),
    ],
    [
      'a target port that is a number in quotes',
      workload('web'),
      Service('web', { selector: { app: 'web' }, ports: [{ targetPort: '80' }] }),
    ],
    ['a namesake whose namespace is not settled', Secret('db', DATA), reading({ secretKeyRef: PORT }, 'b/web')],
    [
      'a subPath within an item',
      ConfigMap('db', DATA),
      mounting({ configMap: { name: 'db', items: items('host') } }, './conf/file'),
    ],
    [
      'Pods from elsewhere',
      workload('web', { labels: { app: 'worker-v1' } }),
      Service('db', { selector: { app: 'worker-v2' } }),
    ],
    [
      'a label that the controller adds',
      workload('web'),
      Service('web', { selector: { app: 'web', 'statefulset.kubernetes.io/pod-name': 'web-0' } }),
    ],
    [
      "a custom kind's Pods",
      workload('web'),
      withSpec('argoproj.io/v1alpha1', 'Rollout')('r', { template: { metadata: { labels: { app: 'new' } } } }),
      Service('web', { selector: { app: 'new' }, ports: [{ targetPort: 'x' }] }),
    ],
    [
      'an undeclared number, and the port of a mesh',
      workload('web'),
      Service('web', { selector: { app: 'web' }, ports: [{ targetPort: 9 }, { targetPort: 'http-envoy-prom' }] }),
    ],
    [
      'a serviceName from elsewhere',
      workload('db', { kind: 'StatefulSet', serviceName: 'db' }),
      Service('public', { selector: { app: 'web' } }),
    ],
    ['an alias', Service('web', { type: 'ExternalName' }), ingress('shop', { number: 80 })],
    [
      'a Service that has its own Ingress',
      Service('a/web', PORTS),
      ingress('a/shop', { number: 80 }),
      ingress('b/shop', { number: 80 }),
    ],
    ['a Role that has its own binding', Role('a/reader'), binding('a/x', 'Role'), binding('b/x', 'Role')],
    ['an account in several namespaces', Account('a/web'), binding('a/x', 'Role', 'a', 'b')],
    ['a target from elsewhere', workload('worker'), autoscaler()],
  ])('%s is no finding', async (_, ...objects) => {
    expect(await found('dangling-reference', objects)).toEqual([]);
  });

  test('the namespace option settles where an object is', async () => {
    const objects = [Secret('db', DATA), reading({ secretKeyRef: PORT }, 'b/web')];
    expect(await found('dangling-reference', objects, { namespace: 'b' })).toHaveLength(1);
  });

  test('no malformed field makes the rules throw', () => {
    function* variantsOf(value) {
      if (typeof value !== 'object') return;
      for (const [key, part] of Object.entries(value))
        for (const other of [null, 'x', [[7]], ...variantsOf(part)])
          yield Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: other });
    }
    for (const [, ...objects] of WRONG)
      for (const variant of variantsOf(objects))
        expect(() =>
          checkReferences(subjectsOf(partitionInput(variant).given, [], { minorVersion: 34 })),
        ).not.toThrow();
  });
});

describe('suspect-quantity', () => {
  const asking = (requests) => workload('web', { container: { resources: { requests } } });
  test.each([
    ['requests.memory: "512m" counts thousandths of a byte', asking({ memory: '512m' })],
    ['requests.memory: 512 has no unit', asking({ memory: 512 })],
    ['ephemeral-storage', asking({ 'ephemeral-storage': '0.5' })],
    ['hugepages-2Mi', asking({ 'hugepages-2Mi': '100m' })],
    ['requests.cpu: "500Mi" has a unit of memory', asking({ cpu: '500Mi' })],
    ['emptyDir.sizeLimit', mounting({ emptyDir: { sizeLimit: '64m' } })],
    ['requests.storage', withSpec('v1', 'PersistentVolumeClaim')('c', { resources: { requests: { storage: 10 } } })],
    ['capacity.storage', withSpec('v1', 'PersistentVolume')('v', { capacity: { storage: '500m' } })],
    ['hard[limits.memory]', withSpec('v1', 'ResourceQuota')('q', { hard: { 'limits.memory': '4096m', pods: 10 } })],
    [
      'requests.storage]',
      withSpec('v1', 'ResourceQuota')('q', { hard: { 'a.storageclass.storage.k8s.io/requests.storage': 5 } }),
    ],
    [
      'default.memory',
      withSpec('v1', 'LimitRange')('l', {
        limits: [{ default: { memory: '1m' }, maxLimitRequestRatio: { memory: 2 } }],
      }),
    ],
    ['averageValue', autoscaler({}, [{ resource: { name: 'memory', target: { averageValue: '500m' } } }])],
    [
      'spec.resources.limits.memory',
      withSpec('a.example/v1', 'Db')('d', { resources: { limits: { memory: '1m' } }, jvm: { memory: '512m' } }),
    ],
  ])('%s', async (expected, given) => {
    expect(await found('suspect-quantity', [given])).toEqual([expect.stringContaining(expected)]);
  });

  test.each(['512M', '1Gi', '129e6', 134217728, '1288490188800m', 0])('%s of memory is no finding', async (memory) => {
    expect(await found('suspect-quantity', [asking({ memory, cpu: '500m', 'example.com/gpu-memory': 4 })])).toEqual([]);
  });
});

test('a claim, a Namespace or a CRD that has left the input is a finding, and one that stays is none', async () => {
  const Namespace = object('v1', 'Namespace');
  const definition = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition')('as.a.example');
  const against = [
    Claim('a/moved'),
    Claim('kept'),
    Namespace('gone'),
    Namespace('stray/kept'),
    definition,
    ConfigMap('c'),
  ];
  const findings = await check([Claim('b/moved'), Claim('a/kept'), Namespace('kept')], { against, namespace: 'a' });
  const removed = findings.filter(({ rule }) => rule === 'removed-object');
  expect(removed.map((each) => each.object.name)).toEqual(['moved', 'gone', 'as.a.example']);
});

describe('selectors with many candidates', () => {
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const referenceFindings = (objects) => {
    const subjects = subjectsOf(partitionInput(objects).given, [], { minorVersion: 34, namespace: undefined });
    checkReferences(subjects);
    return subjects.flatMap(({ findings }) => findings);
  };

  test('one that matches hundreds of workloads is still followed', () => {
    const service = Service('all', { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 'htp' }] });
    expect(referenceFindings([...many(300, (index) => workload(`w${index}`)), service])).toMatchObject([
      { rule: 'dangling-reference', path: 'spec.ports[0].targetPort' },
    ]);
  });

  test('past the limit, each that is not followed is unchecked, and a narrow one is still followed', () => {
    const budget = (name, operator, ...values) =>
      Budget(name, { selector: { matchExpressions: [{ key: 'app', operator, values }] } });
    const findings = referenceFindings([
      ...many(1256, (index) => workload(`w${index}`, { labels: { app: index === 0 ? 'other' : 'api' } })),
      ...many(1002, (index) => budget(`b${index}`, 'NotIn', 'api')),
      budget('w1', 'In', 'web', 'www'),
    ]);
    expect(findings.map(({ rule, object }) => `${rule} ${object!.name}`)).toEqual([
      'too-many-matches b1000',
      'too-many-matches b1001',
      'dangling-reference w1',
    ]);
  });
});
