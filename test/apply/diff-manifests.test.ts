import { describe, expect, test } from 'vitest';

import { diffManifests } from '../../src/entry/apply.js';
import { build } from '../../src/entry/kustomize.js';

const object = (kind, metadata, fields) => ({ apiVersion: 'v1', kind, metadata, ...fields });
const map = (name, data, metadata) => object('ConfigMap', { name, ...metadata }, { data });
const summaryOf = (changes) =>
  changes.map(({ action, object: { metadata }, paths }) =>
    [action, metadata.name ?? metadata.generateName, ...paths].join(' '),
  );

test('objects are matched by group, kind, namespace and name, whatever their order and version', () => {
  const scaler = (apiVersion) => ({ apiVersion, kind: 'HorizontalPodAutoscaler', metadata: { name: 'h' } });
  const older = [
    map('gone'),
    map('same', { a: '1', b: '2' }),
    scaler('autoscaling/v1'),
    map('moved', {}, { namespace: 'a' }),
  ];
  const newer = [
    scaler('autoscaling/v2'),
    map('moved', {}, { namespace: 'b' }),
    map('same', {}),
    map('same', { b: '2', a: '1' }),
  ];
  expect(summaryOf(diffManifests(older, newer))).toEqual([
    'configured h apiVersion',
    'created moved',
    'pruned gone',
    'pruned moved',
  ]);
});

test('an object with no namespace is matched in the given one', () => {
  const changes = diffManifests([map('a', {})], [map('a', {}, { namespace: 'shop' })], { namespace: 'shop' });
  expect(summaryOf(changes)).toEqual(['configured a metadata.namespace']);
});

test('an object that loses the selected label is changed, not removed', () => {
  const older = [map('a', {}, { labels: { tier: 'web' } }), map('other', {})];
  expect(summaryOf(diffManifests(older, [map('a', {})], { labelSelector: 'tier=web' }))).toEqual([
    'configured a metadata.labels',
  ]);
});

test('objects that share a generateName are all compared', () => {
  const pod = (image) => object('Pod', { generateName: 'run-' }, { image });
  expect(summaryOf(diffManifests([pod('a'), pod('b')], [pod('c'), pod('b'), pod('d')]))).toEqual([
    'configured run- image',
    'created run-',
  ]);
});

describe('a generated object', () => {
  const generated = (literal, options) =>
    build(
      { configMapGenerator: ['one', 'two'].map((name) => ({ name, literals: [literal, `name=${name}`], options })) },
      { files: {} },
    );

  test('is paired with its successor, also when it loses its hash', async () => {
    const older = await generated('level=info');
    for (const newer of [
      await generated('level=debug'),
      await generated('level=debug', { disableNameSuffixHash: true }),
    ]) {
      expect(diffManifests(older, newer)).toMatchObject(
        older.objects.map(({ metadata, data }) => ({
          action: 'configured',
          object: { data: { name: data.name } },
          previousName: metadata.name,
          paths: ['data.level', 'metadata.name'],
        })),
      );
    }
  });

  test('is not paired across namespaces, by a suffix that is no hash, or among several candidates', () => {
    for (const [older, newer] of [
      [[map('a-2222222222', {}, { namespace: 'x' })], [map('a-4444444444', {}, { namespace: 'y' })]],
      [[map('a-production', {})], [map('a-playground', {})]],
      [[map('a-2222222222', {}), map('a-5555555555', {})], [map('a-4444444444', {})]],
    ])
      expect(diffManifests(older, newer).map(({ action }) => action)).toEqual([
        'created',
        ...older.map(() => 'pruned'),
      ]);
  });
});

test.each([
  [{ data: { a: 'hunter1' } }, { data: { a: 'hunter2' } }, 'data.a'],
  [{ stringData: { a: 'hunter1', b: 'hunter' } }, { stringData: { a: 'hunter2', b: 'hunter' } }, 'stringData.a'],
  [{ stringData: { a: null } }, { stringData: { a: { hunter: 2 } } }, 'stringData.a'],
  [{ data: 'hunter1' }, { data: 'hunter2' }, 'data'],
  [{ stringdata: ['hunter1'] }, { stringdata: ['hunter2'] }, 'stringdata'],
  [
    { metadata: { name: 's', data: { a: 'hunter1' } } },
    { metadata: { name: 's', data: { a: 'hunter2' } } },
    'metadata.data',
  ],
])('a change from %j to %j in a Secret shows, and its values do not', (before, after, path) => {
  const changes = diffManifests([object('Secret', { name: 's' }, before)], [object('Secret', { name: 's' }, after)]);
  expect(summaryOf(changes)).toEqual([`configured s ${path}`]);
  expect(JSON.stringify(changes)).not.toContain('hunter');
});

const named = (...names) => names.map((name) => ({ name }));
const numbers = (start) => Array.from({ length: 2000 }, (_, index) => start + index);

test.each([
  ['an inserted item', named('a', 'b'), named('new', 'a', 'b'), ['spec[0]']],
  ['a removed item', ['a', 'b', 'c'], ['a', 'c'], ['spec[1]']],
  [
    'an edit after an insertion',
    [{ name: 'a', value: 1 }],
    [{ name: 'new' }, { name: 'a', value: 2 }],
    ['spec[0]', 'spec[1].value'],
  ],
  ['an edit of an item with no name', [{ port: 1 }, { port: 2 }], [{ port: 1 }, { port: 3 }], ['spec[1].port']],
  ['a change of order', named('a', 'b'), named('b', 'a'), ['spec[0]', 'spec[1]']],
  ['a change of type', { a: 1, b: null }, { a: '1' }, ['spec.a', 'spec.b']],
  ['odd keys', {}, JSON.parse('{"a.b/c": 1, "__proto__": {"d": 1}}'), ['spec.__proto__', 'spec[a.b/c]']],
  ['a long list that is all new', numbers(0), numbers(5000), ['spec']],
])('the paths of %s', (_, before, after, paths) => {
  const [older, newer] = [before, after].map((spec) => [object('Widget', { name: 'w' }, { spec })]);
  expect(diffManifests(older, newer)[0].paths).toEqual(paths);
});
