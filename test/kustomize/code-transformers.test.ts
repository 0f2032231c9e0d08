import { expect, test } from 'vitest';

import { build, buildYaml } from '../../src/entry/kustomize.js';
import { stringify, stringifyAll } from '../../src/entry/yaml.js';
import { ConfigMap, deployment, named, Widget } from '../support/objects.js';

const files = {
  'all.yaml': stringifyAll([
    named(ConfigMap, 'c'),
    deployment('web', [{ name: 'app', envFrom: [{ configMapRef: { name: 'c' } }] }]),
  ]),
};
const transformed = (transformers, fields) => build({ resources: ['all.yaml'], transformers, ...fields }, { files });
const namesIn = (objects) => objects.map(({ metadata }) => metadata.name);

test('a function may edit in place, and its values keep their types', async () => {
  const extra = { text: '1', day: '2024-03-01', size: 2n ** 60n + 1n, nothing: null, empty: '' };
  const { objects, sources, warnings } = await transformed([([map]) => void Object.assign(map, extra)]);
  expect(objects[0]).toEqual(named(ConfigMap, 'c', extra));
  expect(sources[0]).toMatchObject({ file: 'all.yaml', line: 1 });
  expect(warnings).toEqual([]);
});

test('a function may be async, and may drop, copy and add objects', async () => {
  const { objects } = await transformed([
    async ([map]) => [map, { ...map, metadata: { name: 'copy' } }, named(Widget, 'new')],
  ]);
  expect(objects).toEqual([named(ConfigMap, 'c'), named(ConfigMap, 'copy'), named(Widget, 'new')]);
});

test.each([
  ['in place', ([map]) => void (map.metadata.name = 'renamed')],
  ['in a copy', ([map, web]) => [{ ...map, metadata: { name: 'renamed' } }, web]],
])('references follow an object that is renamed %s', async (_, rename) => {
  const [, web] = (await transformed([rename])).objects;
  expect(web.spec.template.spec.containers[0].envFrom).toEqual([{ configMapRef: { name: 'renamed' } }]);
});

test('functions run after the fields, in their place among the plugins, and before hashes', async () => {
  const seen = [];
  const look = (objects) => void seen.push(namesIn(objects).at(-1));
  const suffix = named({ apiVersion: 'builtin', kind: 'SuffixTransformer' }, 's', {
    suffix: '-s',
    fieldSpecs: [{ path: 'metadata/name' }],
  });
  const { objects } = await transformed([look, stringify(suffix), look], {
    namePrefix: 'p-',
    configMapGenerator: [{ name: 'g', literals: ['k=v'] }],
  });
  expect(seen).toEqual(['p-g', 'p-g-s']);
  expect(namesIn(objects)).toContain('p-g-s-bdg947hgcc');
});

test.each([
  [([map]) => [map, map], 'is in the build twice'],
  [([map]) => void (map.size = NaN), /all\.yaml:1.*after a transformer function.*size/],
  [() => [{ kind: 'Widget' }], 'has no metadata.name'],
  [([map]) => map, 'must return a list of objects, or nothing'],
  [(objects) => objects.map(() => {}), 'a transformer function'],
])('a bad result is refused: %s', async (transformer, message) => {
  await expect(transformed([transformer])).rejects.toThrow(message);
});

test('what a function throws reaches the caller as it is', async () => {
  const error = new RangeError('mine');
  await expect(transformed([() => Promise.reject(error)])).rejects.toBe(error);
});

const renamed = (object, name) => Object.assign(object, { metadata: { name } });

test.each([
  ['as they were', (copies) => copies, 'g'],
  ['edited and in another order', ([map, web]) => [web, { ...map, immutable: true }], 'g'],
  ['renamed and in another order', ([map, web]) => [web, renamed(map, 'h')], 'h'],
  ['renamed and edited', ([map, web]) => [{ ...renamed(map, 'h'), immutable: true }, web], 'h'],
  ['after a new object like them', ([map, web]) => [{ ...map, metadata: { name: 'new' } }, map, web], 'g'],
])('deep copies keep their hashes and references when they come back %s', async (_, change, name) => {
  const { objects } = await build(
    {
      resources: ['web.yaml'],
      configMapGenerator: [{ name: 'g', literals: ['k=v'] }],
      transformers: [(given) => given.reverse(), (given) => change(structuredClone(given))],
    },
    { files: { 'web.yaml': stringify(deployment('web', [{ envFrom: [{ configMapRef: { name: 'g' } }] }])) } },
  );
  expect(namesIn(objects)).toContain(`${name}-bdg947hgcc`);
  expect(objects.at(-1).spec.template.spec.containers[0].envFrom[0].configMapRef.name).toBe(`${name}-bdg947hgcc`);
});

test.each(['"\\x000"', '""'])("a base cannot call its includer's function by writing %s", async (entry) => {
  const calls = [];
  const building = build(
    { resources: ['base'], transformers: [(objects) => calls.push(objects)] },
    { files: { 'base/kustomization.yaml': `transformers: [${entry}]` } },
  );
  await expect(building).rejects.toMatchObject({ name: 'ManifestError' });
  expect(calls).toEqual([]);
});

test('keepQuotes holds for the texts that a function leaves as they were', async () => {
  const text = `apiVersion: v1\nkind: A\nmetadata: {name: a}\nlist: ['$A', "1", "$B"]`;
  const change = ([object]) => void object.list.splice(1, 2, 1, '$C');
  const built = await buildYaml(
    { resources: ['a.yaml'], transformers: [change] },
    { files: { 'a.yaml': text }, keepQuotes: true },
  );
  expect(built.text).toContain("list:\n- '$A'\n- 1\n- $C\n");
});

test('objects among resources are built as the same objects in a file are, and are not changed', async () => {
  const spec = {
    big: 2n ** 63n - 1n,
    none: null,
    empty: '',
    word: 'on',
    digits: '007',
    date: '2024-03-01',
    lines: 'a\nb\n',
  };
  const objects = [
    deployment('api', [{ name: 'app', envFrom: [{ configMapRef: { name: 'g' } }] }]),
    named(Widget, 'w', { spec }),
  ];
  const copy = structuredClone(objects);
  const fields = {
    namePrefix: 'p-',
    configMapGenerator: [{ name: 'g' }],
    patches: [{ patch: stringify(named(Widget, 'w', { spec: { added: 1 } })) }],
  };
  const given = await build({ ...fields, resources: [objects[0], 'all.yaml', objects[1]] }, { files });
  const inFile = { files: { ...files, 'more.yaml': stringifyAll(objects) } };
  expect(given.objects).toEqual((await build({ ...fields, resources: ['all.yaml', 'more.yaml'] }, inFile)).objects);
  expect(given.objects.at(-1).spec).toEqual({ ...spec, added: 1 });
  expect([given.sources.at(-1).file, objects]).toEqual(['<resources[2]>', copy]);
});

test('a malformed object among resources is named by its index', async () => {
  await expect(build({ resources: ['all.yaml', { ...ConfigMap, metadata: {} }] }, { files })).rejects.toThrow(
    /^<resources\[1]>.*this ConfigMap has no metadata.name/,
  );
});
