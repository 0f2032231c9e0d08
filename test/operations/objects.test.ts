import fc from 'fast-check';
import { expect, test } from 'vitest';

import { isKeelsonError } from '../../src/core/errors.js';
import { createManifests, replaceManifests } from '../../src/entry/apply.js';
import {
  canI,
  getTable,
  imagePatch,
  listPermissions,
  metadataPatch,
  patchLocally,
  restartRollout,
  scale,
  whoAmI,
} from '../../src/entry/operations.js';
import { failureOf, freshClient, restricted, uniqueName } from '../support/cluster.js';
import { ConfigMap, definition, deployment, named, Widget } from '../support/objects.js';
import { seeded } from '../support/properties.js';
import { reply, standIn } from '../support/stand-in.js';

test('a table has every page, and whole objects only if asked', async () => {
  const kube = await freshClient();
  for (const name of ['a', 'b', 'c']) await kube.create(named(ConfigMap, name, { data: { k: name } }));
  const { columns, rows } = await getTable(kube, ConfigMap, { pageSize: 2 });
  expect(columns.map(({ name }) => name)).toEqual(['Name', 'Data', 'Age']);
  expect(rows.map(({ cells, object }) => [cells[0], cells[1], object.data])).toEqual(
    ['a', 'b', 'c'].map((name) => [name, 1, undefined]),
  );
  expect((await getTable(kube, ConfigMap, { name: 'b', wholeObjects: true })).rows[0].object.data).toEqual({ k: 'b' });
});

test('a server that makes no tables gets names and ages', async () => {
  const aged = (seconds) => ({ metadata: { name: 'x', creationTimestamp: new Date(Date.now() - seconds * 1000) } });
  const items = [4 * 3600 + 610, 3 * 86_400 + 10, 900 * 86_400 + 10].map(aged);
  const { kube } = await standIn((_, response) =>
    reply(response, 200, { kind: 'ConfigMapList', apiVersion: 'v1', metadata: {}, items }),
  );
  expect((await getTable(kube, ConfigMap)).rows.map(({ cells }) => cells)).toEqual([
    ['x', '4h10m'],
    ['x', '3d'],
    ['x', '2y170d'],
  ]);
});

test('a strategic patch gives locally what it gives on the server', async () => {
  const kube = await freshClient();
  const env = ['A', 'B', 'C', 'D'].map((name) => ({ name, value: 'old' }));
  const live = await kube.create({ ...deployment('web', [{ name: 'app', image: 'a', args: ['x'], env }]) });
  const name = fc.constantFrom('A', 'B', 'C', 'D', 'E', 'F');
  const item = fc.oneof(
    fc.record({ name, value: fc.constantFrom('new', null) }),
    fc.record({ name, $patch: fc.constant('delete') }),
  );
  const items = fc.uniqueArray(item, { selector: (each) => each.name, maxLength: 5 });
  const container = fc.record(
    { name: fc.constant('app'), env: items, args: fc.constantFrom(null, ['y']) },
    { requiredKeys: ['name'], noNullPrototype: true },
  );
  await fc.assert(
    fc.asyncProperty(container, async (each) => {
      const strategic = { spec: { template: { spec: { containers: [each] } } } };
      const [theirs, ours] = [
        await kube.patch(live, { strategic, dryRun: true }),
        patchLocally(live, { strategic }),
      ].map(({ spec }) => ({ env: [], ...spec.template.spec.containers[0] }));
      expect(ours).toEqual(theirs);
    }),
    seeded(100),
  );
  expect(() => patchLocally(named(Widget, 'w'), { strategic: {} })).toThrow('a Widget takes no strategic patch');
  expect(() =>
    patchLocally(live, { strategic: { spec: { template: { spec: { containers: [{ image: 'b' }] } } } } }),
  ).toThrow('at spec.template.spec.containers: each item needs its merge key "name"');
});

test('a JSON patch gives locally what it gives on the server, or fails where that fails', async () => {
  const kube = await freshClient();
  const spec = { a: 1, none: null, list: [1, null, { a: 2 }, [3]], map: { a: [], '': 4, 'a/b': 5, '~2': 6, 0: 7 } };
  const live = await kube.create(named(Widget, 'w', { spec }));
  const token = fc.constantFrom('a', 'new', '', '-', '0', '1', '2', '3', '4', '5', '-1', '-4', '-5', '-6', '01', '+1');
  const pointer = fc
    .tuple(
      fc.constantFrom('/spec', '/spec/list', '/spec/list', '/spec/map', '/spec/none', '/spec/map/a', 'x/spec'),
      fc.array(fc.oneof({ arbitrary: token, weight: 9 }, fc.constantFrom('a~1b', '~2', '-0')), { maxLength: 2 }),
    )
    .map(([start, tokens]) => [start, ...tokens].join('/'));
  const operation = fc.record(
    {
      op: fc.constantFrom('add', 'remove', 'replace', 'copy', 'move', 'test'),
      path: pointer,
      from: pointer,
      value: fc.constantFrom(1, null, [], [3], { a: 2 }, { a: null }, {}),
    },
    { requiredKeys: ['op', 'path', 'from'], noNullPrototype: true },
  );
  const outcomeOf = async (patch) => {
    try {
      return (await patch()).spec ?? null;
    } catch (error) {
      if (!isKeelsonError(error)) throw error;
      return 'refused';
    }
  };
  await fc.assert(
    fc.asyncProperty(fc.array(operation, { minLength: 1, maxLength: 2 }), async (json) => {
      expect(await outcomeOf(() => patchLocally(live, { json }))).toEqual(
        await outcomeOf(() => kube.patch(live, { json, dryRun: true })),
      );
    }),
    seeded(400),
  );
  expect(() => patchLocally(live, { json: [{ op: 'add', path: '', value: {} }] })).toThrow('names the whole object');
  expect(() => patchLocally(live, { json: [{ op: 'replace', path: '', value: [] }] })).toThrow('a mapping');
});

test('images, labels, restarts and scaling change only what they name', async () => {
  const kube = await freshClient();
  const web = await kube.create(
    deployment('web', [
      { name: 'app', image: 'a:1' },
      { name: 'side', image: 's:1' },
    ]),
  );
  const { spec } = await kube.patch(web, { strategic: imagePatch(web, { side: 's:2' }) });
  expect(spec.template.spec.containers.map(({ image }) => image)).toEqual(['a:1', 's:2']);
  expect(imagePatch(web, { app: 'a:1' })).toBeUndefined();
  expect(() => imagePatch(web, { ap: 'a:2' })).toThrow('has no container "ap"; did you mean "app"?');

  expect(metadataPatch(web, { labels: { app: 'web', gone: null, a: 'b' }, overwrite: false })).toEqual({
    metadata: { labels: { a: 'b' } },
  });
  expect(() => metadataPatch(web, { labels: { app: 'other' }, overwrite: false })).toThrow('already has another value');

  const restarts = [await restartRollout(kube, web), await restartRollout(kube, web)];
  expect(restarts.map(({ metadata }) => metadata.generation)).toEqual([3, 4]);

  await expect(scale(kube, web, { replicas: 3, currentReplicas: 2 })).rejects.toThrow('has 1 replicas, not 2');
  await expect(scale(kube, web, { replicas: 3, currentReplicas: 1, wait: { timeoutMs: 50 } })).rejects.toThrow(
    'has 0 replicas after 50 ms, not 3',
  );
  const scaled = scale(kube, web, { replicas: 3, wait: true });
  await kube.patch(web, { subresource: 'status', merge: { status: { replicas: 3 } } });
  expect((await scaled).status.replicas).toBe(3);
});

test('a user can ask what they may do', async () => {
  const { user, role } = await restricted(await freshClient(), [
    { apiGroups: ['apps'], resources: ['deployments'], verbs: ['get'] },
  ]);
  const mayGet = async (namespace) =>
    (await canI(user, { verb: 'get', group: 'apps', resource: 'deployments', namespace })).allowed;
  expect([await mayGet(), await mayGet('')]).toEqual([true, false]);
  expect((await listPermissions(user)).permissions).toContainEqual({
    group: 'apps',
    resource: 'deployments',
    verbs: ['get'],
  });
  expect((await whoAmI(user)).status.userInfo.username).toBe(role.metadata.name);
});

test('createManifests takes a generated name, waits for a new kind, and goes on after a failure', async () => {
  const kube = await freshClient();
  const group = `${uniqueName()}.example`;
  const made = definition('Part', group);
  const input = [
    named(ConfigMap, 'a'),
    named(ConfigMap, 'a'),
    { ...ConfigMap, metadata: { generateName: 'run-' } },
    made,
    named({ apiVersion: `${group}/v1`, kind: 'Part' }, 'p'),
  ];
  const { outcomes, failures } = await failureOf(createManifests(kube, input));
  expect(outcomes.map(({ object }) => object.metadata.name)).toEqual([
    'a',
    expect.stringMatching(/^run-./),
    made.metadata.name,
    'p',
  ]);
  expect(failures.map(({ error }) => error.reason)).toEqual(['AlreadyExists']);
  await kube.delete(made);
});

test('replaceManifests needs no version, and deletes nothing for a replacement that is invalid', async () => {
  const kube = await freshClient();
  const { metadata } = await kube.create(named(Widget, 'w', { spec: { old: 1 } }));
  const [{ object }] = await replaceManifests(kube, [named(Widget, 'w', { spec: { id: 9007199254740993n } })]);
  expect([object.spec, object.metadata.uid]).toEqual([{ id: 9007199254740993n }, metadata.uid]);

  const invalid = named(Widget, 'w', { metadata: { labels: { a: 'not valid' } } });
  await expect(replaceManifests(kube, [invalid], { recreate: true })).rejects.toThrow('is invalid');
  expect((await kube.get(object)).metadata.uid).toBe(metadata.uid);
  const outcomes = await replaceManifests(kube, [object, named(Widget, 'new')], { recreate: true });
  expect(outcomes.map(({ action }) => action)).toEqual(['recreated', 'created']);
  expect(outcomes[0].object.metadata.uid).not.toBe(metadata.uid);
});

test('with onMissing, an image patch covers the containers that exist', () => {
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p' }, spec: { containers: [{ name: 'app' }] } };
  const messages = [];
  const patch = imagePatch(pod, { db: 'db:1', app: 'shop:2' }, { onMissing: ({ message }) => messages.push(message) });
  expect(patch.spec.containers).toEqual([{ name: 'app', image: 'shop:2' }]);
  expect(messages).toEqual([expect.stringContaining('no container "db"')]);
});
