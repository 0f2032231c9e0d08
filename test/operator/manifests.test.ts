import { expect, test } from 'vitest';
import { z } from 'zod';

import { apply } from '../../src/entry/apply.js';
import { defineController } from '../../src/entry/controller.js';
import { defineResource, manifestsOf } from '../../src/entry/crd.js';
import { converting, mutating, validating } from '../../src/entry/webhooks.js';
import { findingResources } from '../../src/operator/resources.js';
import { isBuiltInGroup } from '../../src/schema/built-in.js';
import { freshClient } from '../support/cluster.js';
import { ConfigMap, Deployment, Namespace, Pod, Secret } from '../support/objects.js';

const site = (version, more) =>
  defineResource({ group: 'manifests.example', version, kind: 'Site', spec: z.object({}), conditions: true, ...more });
const [v1, v2] = [site('v1'), site('v2')];
const home = { name: 'sites', namespace: 'ops' };
const controller = (spec) => defineController({ for: v1, reconcile() {}, ...spec });
const serving = (...webhooks) => ({ webhooks: { certDir: '/certs', webhooks } });
const only = (objects, kind) => objects.filter((object) => object.kind === kind);

/** Each rule as `NAMESPACE RESOURCE VERBS`, with `*` for the whole cluster. */
const rightsIn = (objects) =>
  objects
    .flatMap(({ metadata, rules = [] }) =>
      rules.map(({ resources, resourceNames = [], verbs }) =>
        [metadata.namespace ?? '*', ...resources, ...resourceNames, verbs].join(' '),
      ),
    )
    .sort();

test('a controller that only reads gets only what its cache needs', () => {
  expect(rightsIn(manifestsOf({ controllers: [controller({ for: ConfigMap })] }, home))).toEqual([
    '* configmaps list,watch',
  ]);
});

test('each feature adds its own verbs', () => {
  const sites = controller({
    owns: [Deployment],
    references: [{ kind: Secret, names() {} }],
    finalizer: { name: 'a/b', cleanup() {} },
    rules: [{ apiGroups: [''], resources: ['pods/log'], verbs: ['get'] }],
  });
  const operator = { controllers: [sites], leaderElection: { name: 'lead' } };
  expect(rightsIn(manifestsOf(operator, { ...home, events: true }))).toEqual([
    '* deployments create,delete,get,list,patch,watch',
    '* events create,get,update',
    '* pods/log get',
    '* secrets list,watch',
    '* sites get,list,patch,watch',
    '* sites/finalizers update',
    '* sites/status patch',
    'ops leases create',
    'ops leases lead get,update',
  ]);
});

test('with namespaces, only cluster-scoped kinds get a ClusterRole', () => {
  const Redis = { apiVersion: 'cache.example/v1', kind: 'Redis' };
  const watches = [Namespace, Redis].map((kind) => ({ kind, map() {} }));
  const operator = { controllers: [controller({ for: ConfigMap, watches })], namespaces: ['a', 'b'] };
  const objects = manifestsOf(operator, { ...home, kinds: [{ ...Redis, plural: 'redis', scope: 'Cluster' }] });
  expect(rightsIn(objects)).toEqual([
    '* namespaces list,watch',
    '* redis list,watch',
    'a configmaps list,watch',
    'b configmaps list,watch',
  ]);
  expect(only(objects, 'RoleBinding').map(({ subjects }) => subjects[0].namespace)).toEqual(['ops', 'ops']);
});

test("every built-in kind's plural and scope are the server's", async () => {
  const served = (await (await freshClient()).discover()).filter(({ apiVersion }) =>
    isBuiltInGroup(apiVersion.replace(/\/?v\w+$/, '')),
  );
  const resourceOf = findingResources([]);
  const guessed = served.map(({ apiVersion, kind }) => resourceOf({ apiVersion, kind }));
  const named = ({ plural, namespaced }) => `${plural} ${namespaced}`;
  expect(guessed.map(named)).toEqual(served.map(named));
  expect(guessed.filter(({ hasOwnStatus }) => hasOwnStatus)).toEqual([]);
  expect(served.length).toBeGreaterThan(50);
});

test('the server accepts the webhooks and the Deployment, in a restricted namespace', async () => {
  const warnings = [];
  const kube = await freshClient({ onWarning: (warning) => warnings.push(warning) });
  const labels = { 'pod-security.kubernetes.io/warn': 'restricted' };
  await kube.patch(Namespace, { name: kube.namespace, merge: { metadata: { labels } } });
  const operator = serving(
    mutating(Pod, () => {}, { failurePolicy: 'Ignore' }),
    validating(v1, () => {}, { subresources: ['status'] }),
    converting(v1, v2, { up: (each) => each, down: (each) => each }),
  );
  const resources = [{ versions: [v1, v2], storage: v2 }];
  const objects = manifestsOf(
    { ...operator, endpoints: { port: 8080 } },
    { ...home, namespace: kube.namespace, resources, image: 'x' },
  );
  await apply(
    kube,
    objects.filter(({ apiVersion }) => !apiVersion.startsWith('cert-manager')),
    { dryRun: 'server' },
  );
  expect(warnings).toEqual([]);

  const injected = objects.filter(
    ({ metadata }) => metadata.annotations?.['cert-manager.io/inject-ca-from'] === `${kube.namespace}/sites-webhooks`,
  );
  expect(injected.map(({ kind }) => kind)).toEqual([
    'CustomResourceDefinition',
    'MutatingWebhookConfiguration',
    'ValidatingWebhookConfiguration',
  ]);
  const [
    crd,
    {
      webhooks: [ofPods],
    },
    {
      webhooks: [ofSites],
    },
  ] = injected;
  expect(crd.spec.conversion.webhook.clientConfig.service).toEqual({
    namespace: kube.namespace,
    name: 'sites-webhooks',
    path: '/convert',
  });
  expect(only(objects, 'Certificate')[0].spec.dnsNames).toEqual([`sites-webhooks.${kube.namespace}.svc`]);
  expect(ofPods.namespaceSelector.matchExpressions).toMatchObject([{ operator: 'NotIn', values: [kube.namespace] }]);
  expect([ofPods.failurePolicy, ofSites.namespaceSelector, ofSites.rules[0].resources]).toEqual([
    'Ignore',
    undefined,
    ['sites', 'sites/status'],
  ]);
});

test('without a Lease, two Pods never run at once', () => {
  const [{ spec }] = only(manifestsOf({ controllers: [controller()] }, { ...home, image: 'x' }), 'Deployment');
  expect([spec.replicas, spec.strategy]).toEqual([1, { type: 'Recreate' }]);
});

test.each([
  [
    serving(converting(v1, v2, { up() {}, down() {} })),
    { ...home, resources: [v1] },
    /"resources" lacks manifests.example\/v2/,
  ],
  [{ controllers: [] }, { ...home, resources: [v1, v2] }, /Site.manifests.example twice; list its versions together/],
  [{ webhooks: [] }, home, /as runControllers does/],
  [{ controllers: [] }, { ...home, name: 'Sites' }, /must start with a letter/],
])('a mistake is refused: %#', (operator, installation, problem) => {
  expect(() => manifestsOf(operator, installation)).toThrow(problem);
});
