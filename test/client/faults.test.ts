// Ways in which other clients change objects in transit, each against a real API server.
import { expect, test } from 'vitest';

import { apply, parseManifests } from '../../src/entry/apply.js';
import { ApiError, watch } from '../../src/entry/index.js';
import { failureOf, freshClient, uniqueName } from '../support/cluster.js';
import { ConfigMap, definition, Deployment, deployment, Lease, named, Pod, Widget } from '../support/objects.js';

/** The object as a live watch event gives it, and not as the list that a watch starts with. */
async function createWatched(kube, object) {
  const kind = { apiVersion: object.apiVersion, kind: object.kind };
  await kube.create({ ...object, metadata: { name: 'first' } });
  const events = watch(kube, kind);
  await events.next();
  await kube.create(object);
  const { value } = await events.next();
  await events.return();
  return value.object;
}

test('a Lease takes a Date, and keeps microseconds through read, change and replace', async () => {
  const kube = await freshClient();
  const spec = { renewTime: new Date('2024-03-01T10:00:00.120Z'), acquireTime: '2024-03-01T10:00:00.123456Z' };
  await kube.create(named(Lease, 'l', { spec }));
  const lease = await kube.get(Lease, { name: 'l' });
  lease.spec.holderIdentity = 'me';
  expect((await kube.replace(lease)).spec).toEqual({
    renewTime: '2024-03-01T10:00:00.120000Z',
    acquireTime: '2024-03-01T10:00:00.123456Z',
    holderIdentity: 'me',
  });
});

test.each([
  named(Widget, 'x', { spec: { at: '2024-03-01T10:00:00Z' } }),
  named(ConfigMap, 'x', { data: { a: 'b' } }),
  named(Lease, 'x', { spec: { renewTime: '2024-03-01T10:00:00.123456Z' } }),
])('a $kind is the same from get, list and watch, and can be written back', async (object) => {
  const kube = await freshClient();
  const watched = await createWatched(kube, object);
  const got = await kube.get(object);
  const [listed] = (await kube.list(object, { fieldSelector: 'metadata.name=x' })).items;
  expect(got.metadata.creationTimestamp).toMatch(/^\d{4}-\d\d-\d\dT[\d:]{8}Z$/);
  for (const read of [got, listed, watched]) {
    expect(read).toStrictEqual(got);
    expect(await kube.replace(read)).toStrictEqual(got);
  }
});

test("a definition's schema keywords are stored as written", async () => {
  const kube = await freshClient();
  const properties = {
    port: { 'x-kubernetes-int-or-string': true },
    mode: { type: 'string', enum: ['a', 'b'], default: 'a' },
    free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  };
  const created = await kube.create(definition('Gadget', `${uniqueName()}.example`, { type: 'object', properties }));
  expect((await kube.get(created)).spec.versions[0].schema.openAPIV3Schema.properties).toEqual(properties);
});

test('a NetworkPolicy keeps `from`, when created and when replaced from a watch event', async () => {
  const kube = await freshClient();
  const ingress = [{ from: [{ podSelector: { matchLabels: { a: 'b' } } }] }];
  const policy = named({ apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy' }, 'p', {
    spec: { podSelector: {}, ingress },
  });
  const watched = await createWatched(kube, policy);
  expect(watched.spec.ingress).toEqual(ingress);
  watched.metadata.labels = { added: 'yes' };
  await kube.replace(watched);
  expect(await kube.get(policy)).toMatchObject({ metadata: { labels: { added: 'yes' } }, spec: { ingress } });
});

test('patch directives reach the server', async () => {
  const kube = await freshClient();
  const web = await kube.create(
    deployment(
      'web',
      ['a', 'b'].map((name) => ({ name, image: name })),
    ),
  );
  const patched = await kube.patch(web, {
    strategic: { spec: { template: { spec: { containers: [{ name: 'b', $patch: 'delete' }] } } } },
  });
  expect(patched.spec.template.spec.containers.map(({ name }) => name)).toEqual(['a']);
});

test('an unknown field reaches the server, which refuses it, or on request drops it with a warning', async () => {
  const warnings = [];
  const kube = await freshClient({ onWarning: (warning) => warnings.push(warning) });
  const typo = named(ConfigMap, 'typo', { dta: { a: 'b' }, é: 1 });
  await expect(kube.create(typo)).rejects.toThrow('unknown field "dta"');
  await kube.create(typo, { fieldValidation: 'Warn' });
  expect(warnings).toEqual(['unknown field "dta"', 'unknown field "é"']);
});

test('a delete gives the whole object that a finalizer holds', async () => {
  const kube = await freshClient();
  const held = await kube.create(
    named(ConfigMap, 'held', { metadata: { finalizers: ['t.example/hold'] }, data: { a: 'b' } }),
  );
  expect(await kube.delete(held)).toMatchObject({
    metadata: { name: 'held', deletionTimestamp: expect.any(String) },
    data: { a: 'b' },
  });
});

test('a listed item can be applied and deleted', async () => {
  const kube = await freshClient();
  await kube.create(deployment('web'));
  const [item] = (await kube.list(Deployment, { labelSelector: 'app=web' })).items;
  expect(await apply(kube, [item])).toMatchObject([{ action: 'configured' }]);
  await kube.delete(item);
  expect(await kube.find(item)).toBeUndefined();
});

test('an octal file mode is octal', async () => {
  const kube = await freshClient();
  const [{ object }] = await apply(
    kube,
    parseManifests(`
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        containers: [{name: c, image: i}]
        volumes: [{name: v, secret: {secretName: s, defaultMode: 0400}}]`),
  );
  expect(object.spec.volumes[0].secret.defaultMode).toBe(256);
});

test('plain scalars resolve as they do for kubectl', async () => {
  const kube = await freshClient();
  const written = ['yes', 'off', '"on"', '0644', '1_000', '2024-03-01', '1e3', '0o17', '0x1F', '089', '12:30', '='];
  const text = `apiVersion: t.example/v1\nkind: Widget\nmetadata: {name: w}\nspec:\n${written.map((each) => `- ${each}\n`).join('')}`;
  await apply(kube, parseManifests(text));
  expect((await kube.get(Widget, { name: 'w' })).spec).toEqual([
    true,
    false,
    'on',
    420,
    1000,
    '2024-03-01',
    1000,
    15,
    31,
    89,
    '12:30',
    '=',
  ]);
});

test('an integer above 2^53 keeps every digit through create, replace and apply', async () => {
  const kube = await freshClient();
  await kube.create(named(Widget, 'w', { spec: { id: 9007199254740993n } }));
  const widget = await kube.get(Widget, { name: 'w' });
  widget.metadata.finalizers = ['t.example/hold'];
  expect((await kube.replace(widget)).spec.id).toBe(9007199254740993n);
  await apply(
    kube,
    parseManifests('{apiVersion: t.example/v1, kind: Widget, metadata: {name: w}, spec: {id: 9007199254740995}}'),
  );
  expect((await kube.list(Widget)).items[0].spec.id).toBe(9007199254740995n);
});

test("an error carries the server's Status", async () => {
  const kube = await freshClient();
  const error = await failureOf(kube.get(Pod, { name: 'no' }));
  expect(error).toBeInstanceOf(ApiError);
  expect(error).toMatchObject({
    code: 404,
    reason: 'NotFound',
    message: 'pods "no" not found',
    status: { details: { name: 'no' } },
  });
});
