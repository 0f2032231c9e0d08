import { expect, test } from 'vitest';

import { apply } from '../../src/entry/apply.js';
import { defineController, ownedBy, runController, runControllers } from '../../src/entry/controller.js';
import { eventually, freshClient, restricted, uniqueName } from '../support/cluster.js';
import { started, widget } from '../support/controller.js';
import { ConfigMap, definition, named, Namespace, Secret, Widget } from '../support/objects.js';

test('several namespaces, with the documented rights in only those', async () => {
  const [first, second, outside] = [await freshClient(), await freshClient(), await freshClient()];
  const rules = [
    { apiGroups: ['t.example'], resources: ['widgets'], verbs: ['get', 'list', 'watch'] },
    { apiGroups: ['t.example'], resources: ['widgets/status'], verbs: ['patch'] },
    { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete'] },
  ];
  const { user, role } = await restricted(first, rules);
  const binding = await first.get({ apiVersion: role.apiVersion, kind: 'RoleBinding' }, { name: role.metadata.name });
  for (const each of [role, binding]) await second.create({ ...each, metadata: { name: role.metadata.name } });
  await eventually(() => user.list(Widget, { namespace: second.namespace }).catch(() => {})).toBeDefined();
  for (const kube of [first, second, outside]) await kube.create(widget('w', { child: 'a' }));

  const reconcile = async ({ spec }, { applyChildren, status }) => {
    await applyChildren([named(ConfigMap, spec.child)]);
    status.set({ child: spec.child });
  };
  const namespaces = [first.namespace, second.namespace];
  const { ready, errors } = started(user, { namespace: undefined, namespaces, owns: [ConfigMap], rules, reconcile });
  const { cache, enqueue } = await ready();
  const reported = () => cache.list(Widget).map(({ status }) => status?.child);
  await eventually(reported).toEqual(['a', 'a']);
  await second.patch(widget('w'), { merge: { spec: { child: 'b' } } });
  await eventually(reported).toEqual(['a', 'b']);
  expect((await second.list(ConfigMap)).items).toMatchObject([{ metadata: { name: 'b' } }]);
  expect(errors).toEqual([]);
  expect(() => cache.get(Widget, { name: 'w', namespace: outside.namespace })).toThrow(
    `only in ${namespaces.join(', ')}`,
  );
  expect(() => cache.get(Widget, { name: 'w' })).toThrow('say which one w is in');
  expect(() => enqueue({ name: 'w' })).toThrow('needs a namespace');
});

test('controllers that share a kind each keep to their own namespaces', async () => {
  const clients = [await freshClient(), await freshClient()];
  for (const kube of clients) await kube.create(widget('w'));
  const seen = [[], []];
  const controllers = clients.map(({ namespace }, index) =>
    defineController({
      for: Widget,
      name: namespace,
      namespaces: [namespace],
      reconcile: ({ metadata }) => void seen[index].push(metadata.namespace),
    }),
  );
  started(clients[0], { controllers }, runControllers);
  await eventually(() => seen).toEqual(clients.map(({ namespace }) => [namespace]));
});

test.each([
  ['owns', (filter) => [{ kind: ConfigMap, filter }]],
  ['watches', (filter) => [{ kind: ConfigMap, filter, map: ({ metadata }) => metadata }]],
])('a filter in %s', async (option, itemsWith) => {
  const kube = await freshClient();
  const owners = [await kube.create(widget('a')), await kube.create(widget('b'))];
  let names = '';
  const items = itemsWith(({ type, object }) => type === 'ADDED' && object.metadata.name === 'b');
  started(kube, { [option]: items, reconcile: ({ metadata }) => void (names += metadata.name) });
  await eventually(() => names).toBe('ab');
  for (const owner of owners) await kube.create(ownedBy(owner, named(ConfigMap, owner.metadata.name)));
  await eventually(() => names).toBe('abb');
});

test('references reconcile the objects that name what has changed, in its namespace or in none', async () => {
  const [kube, other] = [await freshClient(), await freshClient()];
  await kube.create(widget('a', { secret: 's' }));
  await kube.create(widget('b', { space: other.namespace }));
  await other.create(widget('c', { secret: 's' }));
  const seen = [];
  const references = [
    { kind: Secret, names: ({ spec }) => spec.secret },
    { kind: Namespace, names: ({ spec }) => [spec.space] },
  ];
  const reconcile = ({ metadata }, { cache }) =>
    void seen.push(metadata.name + (cache.get(Secret, { name: 's' }) ? '+' : ''));
  started(kube, { namespace: undefined, namespaces: [kube.namespace, other.namespace], references, reconcile });
  await eventually(() => seen.splice(0, seen.length === 3 ? 3 : 0)).toEqual(['a', 'b', 'c']);
  await kube.create(named(Secret, 's'));
  await eventually(() => seen).toEqual(['a+']);
  await kube.patch(named(Namespace, other.namespace), { merge: { metadata: { labels: { a: 'b' } } } });
  await eventually(() => seen).toEqual(['a+', 'b+']);
  await kube.delete(named(Secret, 's'));
  await eventually(() => seen).toEqual(['a+', 'b+', 'a']);
});

test('a cluster-wide object must say where its reference is', async () => {
  const kube = await freshClient();
  const labelSelector = { 'kubernetes.io/metadata.name': kube.namespace };
  const references = [{ kind: Secret, names: () => 's' }];
  const { errors } = started(kube, { for: Namespace, labelSelector, references, reconcile() {} });
  await eventually(() => errors).toEqual([`${kube.namespace}: the reference to the Secret s needs a namespace`]);
});

test('an optional kind is picked up when it is installed, and let go when it is removed', async () => {
  const kube = await freshClient();
  const group = `${uniqueName()}.example`;
  const Monitor = { apiVersion: `${group}/v1`, kind: 'Monitor' };
  await kube.create(widget('w'));
  let last;
  const reconcile = async (_, { applyChildren, isInstalled, cache }) => {
    await applyChildren([isInstalled(Monitor) && named(Monitor, 'm')]);
    last = [isInstalled(Monitor), cache.list(Monitor).length];
  };
  const { errors } = started(kube, { owns: [{ kind: Monitor, optional: true }], reconcile });
  await eventually(() => last).toEqual([false, 0]);
  await apply(kube, [definition('Monitor', group)]);
  await eventually(() => last).toEqual([true, 1]);
  expect(errors).toEqual([]);
  await kube.delete(definition('Monitor', group));
  await eventually(() => last).toEqual([false, 0]);
});

test.each([
  [{ namespaces: [] }, '"namespaces" is empty'],
  [{ namespaces: 'a' }, '"namespaces" must be an array'],
  [{ namespaces: ['a, b'] }, '"namespaces" has "a, b", which is not the name of a namespace'],
  [{ namespaces: ['a'], namespace: 'b' }, 'give either a namespace or namespaces'],
  [{ owns: [{ kind: Secret, optinal: true }] }, 'an item of "owns" has no option "optinal"'],
  [{ owns: [{ kind: Secret, filter: 'a' }] }, '"filter" must be a function'],
  [{ owns: [undefined] }, 'expected a kind'],
  [{ references: [{ kind: Secret }] }, '"names" must be a function'],
  [{ rules: [{ resources: ['pods'] }] }, '"verbs" must be an array'],
])('refuses %j', async (options, message) => {
  await expect(runController(undefined, { for: Widget, reconcile() {}, ...options })).rejects.toThrow(message);
});
