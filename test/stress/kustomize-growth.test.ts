import { expect, test } from 'vitest';

import { build, buildYaml } from '../../src/entry/kustomize.js';
import { applyJsonPatch } from '../../src/entry/patch.js';
import { configMap, over } from '../kustomize/recorded/inputs.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const steps = (count, separator) => times(count, () => 'a').join(separator);
const patch = (operations) => ({ patches: [{ target: { name: 'x' }, patch: JSON.stringify(operations) }] });
const copy = (fieldPath, to, options) => ({
  source: { name: 'x', fieldPath },
  targets: [{ select: { name: 'x' }, fieldPaths: [to], options: { create: true, ...options } }],
});
const OBJECT = configMap(`list: [${steps(1000, ',')}]\ntree: {list: [${steps(1000, ',')}]}\ntext: '{"a": "b"}'`);
const NODES = 'limit of 2,000,000 nodes';
const CHARACTERS = 'limit of 128,000,000 characters';
const DEPTH = 'limit of 500 levels';

test.each([
  ['a patch that doubles a list', patch(times(60, () => ({ op: 'copy', from: '/list', path: '/list/-' }))), NODES],
  ['replacements that double a mapping', { replacements: times(60, (n) => copy('tree', `tree.k${n}`)) }, NODES],
  [
    'replacements that double a text',
    { replacements: times(60, () => copy('text', 'text', { delimiter: '|', index: -1 })) },
    CHARACTERS,
  ],
  ['a long field path', { replacements: [copy('text', steps(6000, '.'))] }, DEPTH],
  ['a long path into a text', { replacements: [copy('text', `text.b.${steps(6000, '.')}`)] }, DEPTH],
  ['a deep copy at a deep path', { replacements: times(2, () => copy('tree', `tree.${steps(300, '.')}`)) }, DEPTH],
  ['a long field spec', { labels: [{ pairs: { l: 'v' }, fields: [{ path: steps(6000, '/'), create: true }] }] }, DEPTH],
  [
    'additions within additions',
    patch(times(501, (n) => ({ op: 'add', path: `/${steps(n + 1, '/')}`, value: {} }))),
    DEPTH,
  ],
  [
    'moves that wrap a mapping',
    patch(
      times(501, () => [
        { op: 'add', path: '/outer', value: {} },
        { op: 'move', from: '/tree', path: '/outer/a' },
        { op: 'move', from: '/outer', path: '/tree' },
      ]).flat(),
    ),
    DEPTH,
  ],
])('%s is refused', async (_, kustomization, limit) => {
  await expect(build('.', { files: over(OBJECT, kustomization) })).rejects.toMatchObject({
    name: 'ManifestError',
    message: expect.stringContaining(limit),
  });
});

test('a path as long as the limit allows can be created and printed', async () => {
  const { text } = await buildYaml('.', { files: over(OBJECT, { replacements: [copy('kind', steps(500, '.'))] }) });
  expect(text).toContain(`\n${' '.repeat(998)}a: ConfigMap\n`);
});

test('a chain of types under crds ends at the limit of depth', async () => {
  const type = (next, more) => ({ Schema: { properties: { a: { $ref: `t${next}` }, ...more } } });
  const types = Object.fromEntries(times(7000, (n) => [`t${n}`, type(n + 1)]));
  const files = { 'c.json': JSON.stringify({ ...types, K: type(0, { apiVersion: {}, kind: {}, metadata: {} }) }) };
  await expect(build({ crds: ['c.json'] }, { files })).rejects.toThrow(DEPTH);
});

test('a JSON patch outside a build cannot double a document without end', () => {
  const doubling = times(60, (n) => ({ op: 'copy', from: '', path: `/k${n}` }));
  expect(() => applyJsonPatch({}, doubling)).toThrow(NODES);
});
