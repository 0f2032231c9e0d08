// So many objects share a name here that the build looks them up by namespace, prefix or suffix.
import { expect, test } from 'vitest';

import { build } from '../../src/entry/kustomize.js';
import { stringify, stringifyAll } from '../../src/entry/yaml.js';
import { ConfigMap, named } from '../support/objects.js';
import { ADD_FIELD, over } from './recorded/inputs.js';

const TENANTS = Array.from({ length: 12 }, (_, index) => `t${index}`);
const map = (name, namespace, fields) => named(ConfigMap, name, { metadata: { namespace }, ...fields });
const built = async (files) => (await build('.', { files, order: 'fifo' })).objects;
const patchedAmong = async (objects, patches) =>
  (await built(over(stringifyAll(objects), { patches })))
    .filter(({ a }) => a === 'b')
    .map(({ metadata }) => [metadata.namespace, metadata.name].filter(Boolean).join('/'));

test('a dot in the name of a target stands for any one character', async () => {
  const objects = ['a.b', 'a-b', 'a😀b', 'ab', 'a..b', 'a.c'].map((name) => map(name));
  expect(await patchedAmong(objects, [{ target: { name: 'a.b' }, patch: ADD_FIELD }])).toEqual(['a.b', 'a-b', 'a😀b']);
});

test('a patch finds a namesake in the namespace that it was moved to, and none that was deleted', async () => {
  const patches = [
    { patch: stringify(map('c', 't1', { $patch: 'delete' })) },
    { target: { name: 'c', namespace: 't1' }, patch: '- {op: remove, path: /absent}' },
    { target: { name: 'c', namespace: 't2' }, patch: '- {op: add, path: /metadata/namespace, value: moved}' },
    { patch: stringify(map('c', 't3', { $patch: 'delete' })) },
    { patch: stringify(map('c', 'moved', { a: 'b' })) },
    { target: { name: 'c', namespace: 't11' }, patch: ADD_FIELD },
  ];
  const objects = TENANTS.map((tenant) => map('c', tenant));
  expect(await patchedAmong(objects, patches)).toEqual(['moved/c', 't11/c']);
});

test('a generator merges into the namesake of its own namespace', async () => {
  const configMapGenerator = [
    ...TENANTS.map((namespace) => ({ name: 'g', namespace })),
    { name: 'g', namespace: 't10', behavior: 'merge', literals: ['k=v'] },
  ];
  const objects = await built(over('', { configMapGenerator }));
  expect(objects.filter(({ data }) => data).map(({ metadata }) => metadata.namespace)).toEqual(['t10']);
});

test.each(['namespace', 'namePrefix', 'nameSuffix'])(
  'tenants that differ by %s keep their references',
  async (field) => {
    const binding = named({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'RoleBinding' }, 'b', {
      subjects: [{ kind: 'ServiceAccount', name: 's', ...(field === 'namespace' && { namespace: 'default' }) }],
    });
    const objects = await built({
      'kustomization.yaml': stringify({ resources: TENANTS }),
      'base/kustomization.yaml': 'resources: [all.yaml]\nnamePrefix: base-',
      'base/all.yaml': stringifyAll([named({ apiVersion: 'v1', kind: 'ServiceAccount' }, 's'), binding]),
      ...Object.fromEntries(
        TENANTS.map((tenant) => [
          `${tenant}/kustomization.yaml`,
          stringify({ resources: ['../base'], [field]: tenant }),
        ]),
      ),
    });
    expect(objects.flatMap(({ subjects = [] }) => subjects)).toEqual(
      objects.filter(({ kind }) => kind === 'ServiceAccount').map(({ kind, metadata }) => ({ kind, ...metadata })),
    );
  },
);
