import { inspect } from 'node:util';

import { afterAll, beforeAll, expect, test } from 'vitest';

import { apply } from '../../src/entry/apply.js';
import { createClient } from '../../src/entry/index.js';
import { startControlPlane } from '../../src/entry/testing.js';
import { converting, mutating, validating } from '../../src/entry/webhooks.js';
import { clientFor, eventually, failureOf, uniqueName } from '../support/cluster.js';
import { gate, lacksControllers, started } from '../support/controller.js';
import { ConfigMap, definition, Lease, named, Namespace, Pod, Secret, Widget } from '../support/objects.js';
import { serving } from '../support/webhooks.js';

const versionsOf = (kind) => [1, 2, 3].map((number) => ({ apiVersion: `shop.example/v${number}`, kind }));
const [Site1, Site2, Site3] = versionsOf('Site');
const [Shop1, Shop2] = versionsOf('Shop');
const annotations = { 'cert-manager.io/inject-ca-from': 'system/serving-cert' };
const service = (path) => ({ service: { namespace: 'system', name: 'webhooks', path } });

/** A CRD as it would ship, with several versions, of which the first is stored. */
function converted(kind, count) {
  const crd = definition(kind, 'shop.example');
  const [first] = crd.spec.versions;
  const versions = ['v1', 'v2', 'v3'].slice(0, count).map((name) => ({ ...first, name, storage: name === 'v1' }));
  const conversion = {
    strategy: 'Webhook',
    webhook: { conversionReviewVersions: ['v1'], clientConfig: service('/convert') },
  };
  return { ...crd, metadata: { ...crd.metadata, annotations }, spec: { ...crd.spec, versions, conversion } };
}

/** A configuration as it would ship. Each entry is a path, an API group, resources and further fields. */
function configuration(type, name, entries) {
  const webhooks = entries.map(([path, group, resources, fields], index) => ({
    name: `hook-${index}.t.example`,
    clientConfig: service(path),
    rules: [{ apiGroups: [group], apiVersions: ['v1'], resources, operations: ['*'] }],
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    ...fields,
  }));
  const kind = { apiVersion: 'admissionregistration.k8s.io/v1', kind: `${type}WebhookConfiguration` };
  return named(kind, name, { metadata: { annotations }, webhooks });
}

let plane, admin;
beforeAll(async () => {
  plane = await startControlPlane({
    webhooks: 'local',
    // The hook on ConfigMaps must not refuse the probe by which the start awaits the garbage collector.
    controllers: !lacksControllers,
    manifests: [
      definition('Widget', 't.example'),
      converted('Site', 3),
      converted('Shop', 2),
      configuration('Mutating', 'shipped', [
        ['/mutate-t-example-v1-widget', 't.example', ['widgets']],
        ['/mutate--v1-pod', '', ['pods']],
        ['/mutate--v1-secret', '', ['secrets']],
      ]),
      configuration('Validating', 'shipped', [
        ['/validate-t-example-v1-widget', 't.example', ['widgets', 'widgets/status']],
        ['/validate--v1-configmap', '', ['configmaps']],
      ]),
    ],
  });
  admin = createClient({ kubeconfig: plane.kubeconfig });
});
afterAll(() => (admin.close(), plane.stop()));

async function newClient(options) {
  const namespace = uniqueName();
  await admin.create(named(Namespace, namespace));
  return clientFor(plane.kubeconfig, { namespace, ...options });
}

const serve = (...webhooks) => serving({ ...plane.webhooks, webhooks });
const nothing = () => {};

test('the webhooks of the manifests are in force at the start, and lead to this process', async () => {
  const { message } = await failureOf(admin.create(named(ConfigMap, 'c')));
  expect(message).toContain(`https://127.0.0.1:${plane.webhooks.port}/validate--v1-configmap`);
  const server = await serve(validating(ConfigMap, nothing));
  await admin.create(named(ConfigMap, 'c'));
  expect(server.errors).toEqual([]);
});

test('a mutation changes what the hook changed, and keeps unknown fields and 64-bit integers', async () => {
  const kube = await newClient();
  const defaults = mutating(Widget, async (draft) => {
    await Promise.resolve();
    Object.assign(draft.spec, { next: draft.spec.id + 1n, at: new Date(0), gone: undefined });
    draft.spec.list.unshift('first');
    draft.metadata.labels = { 'shop.example/by': 'hook' };
  });
  const sidecar = mutating(Pod, (pod) => ({
    ...pod,
    spec: { ...pod.spec, containers: [{ name: 'proxy', image: 'proxy:1' }, ...pod.spec.containers] },
  }));
  await serve(defaults, sidecar, validating(Widget, nothing));

  const spec = { id: 9007199254740993n, list: ['a'], unknown: { deep: [null] } };
  const widget = await kube.create(named(Widget, 'w', { spec: { ...spec, gone: 1 } }));
  expect(widget.metadata.labels).toEqual({ 'shop.example/by': 'hook' });
  expect(widget.spec).toEqual({
    ...spec,
    list: ['first', 'a'],
    next: 9007199254740994n,
    at: '1970-01-01T00:00:00.000000Z',
  });
  // The hook edits its draft on a deletion too, for which the server would refuse a patch.
  await kube.delete(widget);

  const pod = await kube.create({
    ...Pod,
    metadata: { generateName: 'p-' },
    spec: { containers: [{ name: 'app', image: 'app:1' }] },
  });
  expect(pod.spec.containers.map(({ name }) => name)).toEqual(['proxy', 'app']);
});

test('a hook is told of the request, and on a deletion is given the stored object', async () => {
  const kube = await newClient();
  const calls = [];
  const record = ({ spec }, { operation, previous, dryRun, subresource, user, name, namespace, signal }) => {
    expect({ user: user.username, name, namespace, isAborted: signal.aborted }).toEqual({
      user: 'admin',
      name: 'w',
      namespace: kube.namespace,
      isAborted: false,
    });
    calls.push([operation, spec.size, previous?.spec.size, dryRun, subresource]);
  };
  await serve(mutating(Widget, nothing), validating(Widget, record));
  await kube.create(named(Widget, 'w', { spec: { size: 0 } }), { dryRun: true });
  const created = await kube.create(named(Widget, 'w', { spec: { size: 1 } }));
  const updated = await kube.replace({ ...created, spec: { size: 2 } });
  await kube.replace({ ...updated, status: { ready: true } }, { subresource: 'status' });
  await kube.delete(updated);
  expect(calls).toEqual([
    ['CREATE', 0, undefined, true, undefined],
    ['CREATE', 1, undefined, false, undefined],
    ['UPDATE', 2, 1, false, undefined],
    ['UPDATE', 2, 2, false, 'status'],
    ['DELETE', 2, 2, false, undefined],
  ]);
});

test('denials reach the user with their fields as causes, and warnings with or without them', async () => {
  const warnings = [];
  const kube = await newClient({ onWarning: (warning) => warnings.push(warning) });
  const check = validating(ConfigMap, ({ metadata: { name } }, { deny, warn }) => {
    warn(`${name} is\nold`);
    if (name === 'plain') deny('not today');
    if (name !== 'fields') return;
    deny('is missing', { field: 'data.host', reason: 'FieldValueRequired' });
    deny('is too long', { field: ['data', 'a.b', 0] });
  });
  await serve(check);
  await kube.create(named(ConfigMap, 'fine'));
  expect(await failureOf(kube.create(named(ConfigMap, 'plain')))).toMatchObject({
    code: 403,
    reason: 'Forbidden',
    message: 'admission webhook "hook-1.t.example" denied the request: not today',
  });
  const error = await failureOf(kube.create(named(ConfigMap, 'fields')));
  expect(error).toMatchObject({ code: 422, reason: 'Invalid' });
  expect(error.message).toContain('data.host: is missing; data[a.b][0]: is too long');
  expect(error.status.details.causes).toEqual([
    { reason: 'FieldValueRequired', message: 'is missing', field: 'data.host' },
    { reason: 'FieldValueInvalid', message: 'is too long', field: 'data[a.b][0]' },
  ]);
  expect(warnings).toEqual(['fine is old', 'plain is old', 'fields is old']);
});

test('a hook that throws, or returns a refusal, denies, and the server goes on', async () => {
  const kube = await newClient();
  const thrown = new Error('no database');
  const hooks = {
    sync: () => {
      throw thrown;
    },
    async: () => Promise.reject(thrown),
    boolean: () => false,
    error: () => thrown,
    response: async () => ({ allowed: false }),
    fine: nothing,
  };
  const server = await serve(validating(ConfigMap, ({ metadata }) => hooks[metadata.name]()));
  const refusal = async (name) => (await failureOf(kube.create(named(ConfigMap, name)))).message;
  expect(await refusal('sync')).toContain('denied the request: the hook failed: no database');
  expect(await refusal('async')).toContain('denied the request: the hook failed: no database');
  for (const name of ['boolean', 'error', 'response'])
    expect(await refusal(name)).toContain('a hook refuses a request by calling deny');
  await kube.create(named(ConfigMap, 'fine'));
  expect(server.errors).toHaveLength(5);
  expect(server.errors[0]).toEqual({ error: thrown, webhook: '/validate--v1-configmap' });
});

test("a Secret's values reach no denial, warning or error", async () => {
  const plain = (data) => atob(data.password);
  const hooks = {
    denies: ({ data }, { previous, deny, warn }) => {
      const [now, before] = [plain(data), plain(previous.data)];
      delete previous.data;
      data.password = btoa('quokka-made');
      warn(`${now} was ${before}`);
      deny(`${btoa(now)} becomes quokka-made`, { field: before });
    },
    parses: ({ data }) => JSON.parse(`${plain(data)} and more text than is quoted`),
    holds: async ({ data }) => new URL(plain(data)),
    frames: ({ data }) => Promise.reject(new Error(`one\n    at ${plain(data)}`)),
    text: ({ data }) => Promise.reject(plain(data)),
  };
  const server = await serve(
    mutating(Secret, (draft, context) => hooks[draft.metadata.labels?.hook]?.(draft, context)),
  );
  const warnings = [];
  const kube = await newClient({ onWarning: (warning) => warnings.push(warning) });
  const secret = await kube.create(named(Secret, 's', { stringData: { password: 'quokka-old' } }));
  const labelled = (hook) => ({ metadata: { labels: { hook } } });
  // The patches hold no value, so the client has none to mask by itself.
  await kube.patch(secret, { merge: { stringData: { password: 'quokka-new' } } });
  const errors = [];
  for (const hook of Object.keys(hooks)) errors.push(await failureOf(kube.patch(secret, { merge: labelled(hook) })));
  expect(errors[0].message).toContain('***: *** becomes ***');
  expect(warnings).toEqual(['*** was ***']);
  expect(errors[1].message).toContain('it threw SyntaxError, whose message is left out');
  expect(server.errors).toHaveLength(4);
  expect(server.errors[0].error.stack).toContain('api-server.test.ts');
  expect(inspect([errors, server.errors], { depth: 9, showHidden: true })).not.toMatch(/quok|cXVv/);
});

test('manifests that are applied later can be routed, and failurePolicy decides when a hook runs out of time', async () => {
  const kube = await newClient();
  const Account = { apiVersion: 'v1', kind: 'ServiceAccount' };
  const reasons = [];
  const slow = (_, { signal }) =>
    new Promise(() => signal.addEventListener('abort', () => reasons.push(signal.reason.name)));
  const hook = validating(Account, slow, {
    path: '/slow',
    timeoutSeconds: 1,
    failurePolicy: 'Ignore',
    objectSelector: 'slow',
  });
  const fast = validating(Account, (_, { deny }) => deny('routed'), { objectSelector: { fast: 'yes' } });
  const later = configuration('Validating', 'later', [
    [hook.path, '', ['serviceaccounts'], hook.registration],
    ['', '', ['serviceaccounts'], { ...fast.registration, clientConfig: { url: `https://127.0.0.1:1${fast.path}` } }],
  ]);
  const server = await serve(hook, fast);
  await apply(admin, plane.routeWebhooks([later]));
  expect(later.webhooks[0].clientConfig).toEqual(service('/slow'));

  const labelled = (label) => named(Account, 'a', { metadata: { labels: { [label]: 'yes' } } });
  await eventually(() =>
    kube.create(labelled('fast'), { dryRun: true }).then(nothing, ({ message }) => message),
  ).toMatch(/routed$/);
  await kube.create(labelled('slow'));
  await eventually(() => reasons).toEqual(['TimeoutError']);
  expect(server.errors).toMatchObject([{ webhook: '/slow', error: { name: 'TimeoutError' } }]);
});

const conversions = [
  converting(Site2, Site3, {
    up: async ({ spec: { hosts, ...spec } }) => ({ spec: { ...spec, route: { hosts } } }),
    down: ({ spec: { route, ...spec } }) => ({ spec: { ...spec, hosts: route.hosts } }),
  }),
  converting(Site1, Site2, {
    up({ metadata, spec: { host, ...spec } }) {
      const { more, ...kept } = metadata.annotations ?? {};
      return { metadata: { annotations: kept }, spec: { ...spec, hosts: [host, ...(more?.split(',') ?? [])] } };
    },
    down: ({
      metadata,
      spec: {
        hosts: [host, ...more],
        ...spec
      },
    }) => ({
      metadata: { name: 'other', annotations: { ...metadata.annotations, more: more.join(',') || undefined } },
      spec: { ...spec, host },
    }),
  }),
  converting(Shop1, Shop2, {
    up: ({ spec }) => (spec.price < 0 ? undefined : { spec: { cents: spec.price * 100 } }),
    down: ({ spec }) => ({ spec: { price: spec.cents / 100 } }),
  }),
];

test('conversions are chained, share a path, and keep the metadata and the status', async () => {
  const kube = await newClient();
  const server = await serve(...conversions);
  const metadata = { labels: { app: 'shop' }, annotations: { note: 'kept' }, finalizers: ['shop.example/hold'] };
  const spec = { id: 2n ** 62n + 1n, route: { hosts: ['a', 'b'] } };
  const created = await kube.create(named(Site3, 'site', { metadata, spec }));
  await kube.replace({ ...created, status: { ready: true } }, { subresource: 'status' });
  await kube.serverSideApply(named(Site2, 'second', { spec: { hosts: ['c'] } }), { fieldManager: 'me' });

  const stored = await kube.get(Site1, { name: 'site' });
  expect([stored.spec, stored.status]).toEqual([{ id: spec.id, host: 'a' }, { ready: true }]);
  expect(stored.metadata).toMatchObject({ ...metadata, annotations: { note: 'kept', more: 'b' } });
  const { items } = await kube.list(Site3);
  expect(items).toMatchObject([{ spec: { route: { hosts: ['c'] } } }, { metadata, spec, status: { ready: true } }]);
  expect(items[1].metadata.annotations).toEqual({ note: 'kept' });

  await kube.create(named(Shop2, 'good', { spec: { cents: 300 } }));
  expect((await kube.get(Shop1, { name: 'good' })).spec).toEqual({ price: 3 });
  expect(server.messages()).toEqual([]);
  await kube.create(named(Shop1, 'bad', { spec: { price: -1 } }));
  const problem = `cannot convert Shop ${kube.namespace}/bad from shop.example/v1 to shop.example/v2: the hook must return`;
  expect((await failureOf(kube.get(Shop2, { name: 'bad' }))).message).toContain(problem);
  expect(server.messages()[0]).toContain(problem);
  await kube.delete(Shop1, { name: 'bad' });
});

test('a manager serves webhooks before its caches fill, on a standby, and until its last reconcile ends', async () => {
  const kube = await newClient();
  await kube.create(named(Site1, 'site', { spec: { host: 'a' } }));
  const held = { holderIdentity: 'other', leaseDurationSeconds: 3600, renewTime: new Date(), acquireTime: new Date() };
  const lease = await kube.create(named(Lease, 'sites', { spec: held }));
  const [endpoints, converts, asked, reconciling, stopping] = [gate(), gate(), gate(), gate(), gate()];
  const heldBack = converting(Site1, Site2, {
    up: async (site) => (asked.open(), await converts.passed, conversions[1].up(site)),
    down: conversions[1].down,
  });
  const controller = started(kube, {
    for: Site2,
    async reconcile(site, context) {
      reconciling.open(site.spec);
      await stopping.passed;
      await context.kube.create(named(ConfigMap, 'last'));
    },
    leaderElection: { name: 'sites', retryPeriodMs: 50 },
    endpoints: { port: 0, onListening: endpoints.open },
    webhooks: { ...plane.webhooks, webhooks: [heldBack, conversions[0], validating(ConfigMap, nothing)] },
  });
  const { port } = await endpoints.passed;
  const read = (path) => fetch(`http://127.0.0.1:${port}${path}`).then((response) => response.text());

  // A Pod that awaited its caches would never get the review that they need.
  await asked.passed;
  await eventually(() => read('/readyz')).toBe('ok\n');
  converts.open();
  await kube.create(named(ConfigMap, 'on-standby'));
  const metrics = await read('/metrics');
  expect(metrics).toContain('leader_election_master_status{name="sites"} 0\n');
  expect(metrics).toContain(
    'controller_runtime_webhook_requests_total{code="200",webhook="/validate--v1-configmap"} 1\n',
  );

  await kube.patch(lease, { merge: { spec: { holderIdentity: '' } } });
  expect(await reconciling.passed).toEqual({ hosts: ['a'] });
  const stopped = controller.stop();
  stopping.open();
  await stopped;
  // The server's cache of Shops may still be asking for the conversion that failed.
  expect(controller.errors.filter((error) => !error.includes('Shop'))).toEqual([]);
  await kube.get(ConfigMap, { name: 'last' });
  expect((await failureOf(kube.create(named(ConfigMap, 'after')))).message).toContain('failed calling webhook');
});
