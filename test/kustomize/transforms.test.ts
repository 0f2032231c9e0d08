import { describe, expect, test } from 'vitest';

import { stringify } from '../../src/entry/yaml.js';
import { buildFrom, builtKinds } from '../support/build.js';
import { ConfigMap, Deployment, deployment, named, Namespace, Service, Widget } from '../support/objects.js';

const rbac = (kind) => ({ apiVersion: 'rbac.authorization.k8s.io/v1', kind });

test('names and namespaces change, and references follow them', async () => {
  const built = await builtKinds(
    [
      deployment('web', [
        { name: 'c', envFrom: [{ configMapRef: { name: 'settings' } }, { configMapRef: { name: 'external' } }] },
      ]),
      named(rbac('ClusterRoleBinding'), 'b', { subjects: [{ kind: 'ServiceAccount', name: 'robot' }] }),
      named({ apiVersion: 'v1', kind: 'ServiceAccount' }, 'robot'),
      named(ConfigMap, 'settings'),
      named(Namespace, 'old'),
    ],
    { namespace: 'shop', namePrefix: 'a-', nameSuffix: '-z' },
  );
  expect(Object.values(built).map(({ kind, metadata }) => [kind, metadata.namespace, metadata.name])).toEqual([
    ['Namespace', undefined, 'shop'],
    ['ServiceAccount', 'shop', 'a-robot-z'],
    ['ClusterRoleBinding', undefined, 'a-b-z'],
    ['ConfigMap', 'shop', 'a-settings-z'],
    ['Deployment', 'shop', 'a-web-z'],
  ]);
  expect(built.ClusterRoleBinding.subjects).toEqual([{ kind: 'ServiceAccount', name: 'a-robot-z', namespace: 'shop' }]);
  expect(
    built.Deployment.spec.template.spec.containers[0].envFrom.map(({ configMapRef }) => configMapRef.name),
  ).toEqual(['a-settings-z', 'external']);
});

test('a configurations file teaches a reference of a custom kind', async () => {
  const nameReference = [{ kind: 'ConfigMap', fieldSpecs: [{ kind: 'Widget', path: 'spec/from' }] }];
  const resources = [named(ConfigMap, 'c'), named(Widget, 'w', { spec: { from: 'c' } })];
  const built = await builtKinds(
    resources,
    { namePrefix: 'a-', configurations: ['c.yaml'] },
    { 'c.yaml': stringify({ nameReference }) },
  );
  expect(built.Widget.spec.from).toBe('a-c');
});

test('labels reach templates and selectors only on request, and stay strings', async () => {
  const labels = [
    { pairs: { own: '1' } },
    { pairs: { template: 'true' }, includeTemplates: true },
    { pairs: { all: 'x' }, includeSelectors: true },
  ];
  const { Deployment: web } = await builtKinds([deployment('web')], { labels, commonAnnotations: { note: '1.0' } });
  expect(web.metadata.labels).toEqual({ app: 'web', own: '1', template: 'true', all: 'x' });
  expect(web.spec.template.metadata).toEqual({
    labels: { app: 'web', template: 'true', all: 'x' },
    annotations: { note: '1.0' },
  });
  expect(web.spec.selector.matchLabels).toEqual({ app: 'web', all: 'x' });
});

describe('a strategic merge patch', () => {
  const patched = async (object, fields) =>
    (await buildFrom([object], { patches: [{ patch: stringify({ ...object, ...fields }) }] })).objects[0];
  const withContainers = (containers) => ({ spec: { template: { spec: { containers } } } });

  test('puts its items first, merges them by key, and obeys $patch', async () => {
    const web = named(
      Deployment,
      'web',
      withContainers([{ name: 'a' }, { name: 'b', image: 'i', args: ['x'] }, { name: 'c' }]),
    );
    const result = await patched(
      web,
      withContainers([{ name: 'new' }, { name: 'b', args: ['y'] }, { name: 'c', $patch: 'delete' }]),
    );
    expect(result).toEqual({
      ...web,
      ...withContainers([{ name: 'new' }, { name: 'b', image: 'i', args: ['y'] }, { name: 'a' }]),
    });
    expect(await patched(web, { $patch: 'delete' })).toBeUndefined();
  });

  test('replaces the lists of a custom kind, deletes with null, and keeps the quotes of what it changes', async () => {
    const result = await patched(named(Widget, 'w', { spec: { list: [{ name: 'a' }], gone: 1, text: '1' } }), {
      spec: { list: [{ name: 'b' }], gone: null, text: 2 },
    });
    expect(result.spec).toEqual({ list: [{ name: 'b' }], text: '2' });
  });

  test('finds its targets by pattern and by label', async () => {
    const resources = ['web-1', 'web-22', 'db-1'].flatMap((name) => [
      named(ConfigMap, name, { metadata: { labels: { pick: 'yes' } } }),
      named(Service, name),
    ]);
    const patch = stringify(named(ConfigMap, 'any', { marked: true }));
    const { objects } = await buildFrom(resources, {
      patches: [{ patch, target: { name: '(web|db)-\\d', labelSelector: 'pick' } }],
    });
    expect(objects.filter(({ marked }) => marked).map(({ metadata }) => metadata.name)).toEqual(['db-1', 'web-1']);
  });
});

test('a replacement copies a value, or part of one, and keeps the type of its target', async () => {
  const resources = [
    named(ConfigMap, 'c', { data: { url: 'db:5432' } }),
    named(Widget, 'w', { spec: { ports: [{ name: 'db', port: 1 }], host: 'x.svc' } }),
  ];
  const copy = (index, fieldPath, options) => ({
    source: { kind: 'ConfigMap', fieldPath: 'data.url', options: { delimiter: ':', index } },
    targets: [{ select: { kind: 'Widget' }, fieldPaths: [fieldPath], options }],
  });
  const replacements = [
    copy(1, 'spec.ports.[name=db].port'),
    copy(0, 'spec.host', { delimiter: '.' }),
    copy(0, 'spec.[a.b].c', { create: true }),
  ];
  expect((await builtKinds(resources, { replacements })).Widget.spec).toEqual({
    ports: [{ name: 'db', port: 5432 }],
    host: 'db.svc',
    'a.b': { c: 'db' },
  });
});
