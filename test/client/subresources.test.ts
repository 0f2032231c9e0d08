import { expect, test } from 'vitest';

import { Deployment } from '../../src/kinds/apps/v1.js';
import { ConfigMap, Pod } from '../../src/kinds/core/v1.js';
import { Eviction, PodDisruptionBudget } from '../../src/kinds/policy/v1.js';
import { failureOf, freshClient } from '../support/cluster.js';
import { deployment, named, Widget } from '../support/objects.js';

const namesOf = (objects) => objects.map(({ metadata }) => metadata.name);

test('a scale is read, patched and updated', async () => {
  const kube = await freshClient();
  const web = await kube.create(deployment('web'));
  const subresource = 'scale';
  expect(await kube.get(Deployment, { name: 'web', subresource })).toMatchObject({
    kind: 'Scale',
    spec: { replicas: 1 },
  });
  await kube.patch(web, { subresource, merge: { spec: { replicas: 3 } } });
  await kube.update(web, { subresource, change: (scale) => (scale.spec.replicas += 2) });
  expect((await kube.get(web)).spec.replicas).toBe(5);
});

test('an eviction deletes its Pod, unless it is a dry run or a budget forbids it', async () => {
  const kube = await freshClient();
  const metadata = { name: 'p', labels: { app: 'p' } };
  const pod = await kube.create(Pod({ metadata, spec: { containers: [{ name: 'c', image: 'c' }] } }));
  await kube.patch(pod, {
    subresource: 'status',
    merge: { status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] } },
  });
  const eviction = Eviction({ metadata: { name: 'p' } });
  await kube.create(eviction, { dryRun: true });
  const budget = await kube.create(
    PodDisruptionBudget({ metadata, spec: { minAvailable: 1, selector: { matchLabels: metadata.labels } } }),
  );
  await kube.patch(budget, { subresource: 'status', merge: { status: { observedGeneration: 1 } } });
  expect(await failureOf(kube.create(eviction))).toMatchObject({ code: 429 });
  await kube.delete(budget);
  await kube.create(eviction);
  expect(await kube.find(pod)).toBeUndefined();
});

test('deleteCollection deletes what is selected, and refuses a selector left empty', async () => {
  const kube = await freshClient();
  for (const name of ['a', 'b', 'c']) await kube.create(named(ConfigMap, name, { metadata: { labels: { name } } }));
  expect(namesOf(await kube.deleteCollection(ConfigMap, { dryRun: true }))).toEqual(['a', 'b', 'c']);
  for (const labelSelector of ['', ' ', {}, undefined]) {
    await expect(kube.deleteCollection(ConfigMap, { labelSelector })).rejects.toThrow('the selector is empty');
  }
  await expect(kube.deleteCollection(named(ConfigMap, 'a'))).rejects.toThrow('takes a kind');
  expect(await kube.deleteCollection(ConfigMap, { labelSelector: { name: 'b' } })).toMatchObject([
    { kind: 'ConfigMap', metadata: { name: 'b' } },
  ]);
  expect(namesOf((await kube.list(ConfigMap)).items)).toEqual(['a', 'c']);
});

test('an item of a metadata-only list stands for its object, but cannot replace it', async () => {
  const kube = await freshClient();
  for (const name of ['a', 'b']) await kube.create(named(ConfigMap, name, { data: { k: 'v' } }));
  const { items } = await kube.list(ConfigMap, { metadataOnly: true, pageSize: 1 });
  expect(items).toEqual(
    ['a', 'b'].map((name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: expect.objectContaining({ name }) })),
  );
  await expect(kube.replace(items[0])).rejects.toThrow('writing it would erase the rest');
  expect((await kube.update(items[0], { change: (draft) => (draft.data.l = 'w') })).data).toEqual({ k: 'v', l: 'w' });
});

test('deleteCollection refuses a namespace for a kind that has none', async () => {
  const kube = await freshClient();
  const kind = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass' };
  await expect(kube.deleteCollection(kind, { namespace: 'a', dryRun: true })).rejects.toThrow('has no namespace');
});

test("create refuses a name that is not the object's", async () => {
  const kube = await freshClient();
  await expect(kube.create(named(ConfigMap, 'a'), { name: 'b' })).rejects.toThrow('another was asked for');
});

test.each([
  [(kube) => kube.get(named(Pod, 'a'), { subresource: 'log' }), 'the log subresource is no object'],
  [(kube) => kube.get(named(Pod, 'a'), { subresource: 'statsu' }), 'no subresource "statsu"; did you mean "status"?'],
  [(kube) => kube.replace(deployment('a'), { subresource: 'scale' }), 'to set a scale, patch or update'],
  [(kube) => kube.patch(named(Widget, 'a'), { strategic: {} }), 'a Widget takes no strategic patch'],
  [(kube) => kube.list({ apiVersion: 'extensions/v1beta1', kind: 'Ingress' }), 'did you mean networking.k8s.io/v1?'],
  [(kube) => kube.list(Pod, { timeoutMs: 0 }), 'or Infinity for no limit'],
  [(kube) => kube.list(Pod, { signal: new AbortController() }), 'signal must be an AbortSignal'],
  [(kube) => kube.deleteCollection(Pod, { labelSelector: null }), 'labelSelector must be'],
])('a slip is told what to do instead: %#', async (call, message) => {
  await expect(call(await freshClient())).rejects.toThrow(message);
});

test('a raw PATCH is a merge patch, and a list in a query repeats its parameter', async () => {
  const kube = await freshClient();
  const map = await kube.create(named(ConfigMap, 'c'));
  const path = `/api/v1/namespaces/${kube.namespace}/configmaps/c`;
  const body = { data: { a: 'b' } };
  expect(await kube.request({ method: 'PATCH', path, query: { dryRun: ['All', 'All'] }, body })).toMatchObject(body);
  expect(await kube.get(map)).toEqual(map);
});
