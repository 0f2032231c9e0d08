// An input that changes a definition, together with an object that needs the change.
import { expect, test } from 'vitest';

import { apply, diff } from '../../src/entry/apply.js';
import { summaryOf } from '../support/apply.js';
import { freshClient } from '../support/cluster.js';
import { definition, named } from '../support/objects.js';

function gadgets(group, version, spec) {
  const properties = Object.fromEntries(Object.keys(spec).map((field) => [field, { type: 'integer' }]));
  const defined = definition('Gadget', group, { type: 'object', properties: { spec: { type: 'object', properties } } });
  if (version !== 'v1') defined.spec.versions.push({ ...defined.spec.versions[0], name: version, storage: false });
  return [defined, named({ apiVersion: `${group}/${version}`, kind: 'Gadget' }, 'g', { spec })];
}

test.each([
  ['a new version', 'v2', 'Strict'],
  ['a new field', 'v1', 'Strict'],
  ['a new field, under lax validation', 'v1', 'Warn'],
])('%s is diffed against the live object', async (_, version, fieldValidation) => {
  const kube = await freshClient();
  const group = `${kube.namespace}.example`;
  await apply(kube, gadgets(group, 'v1', { a: 1, gone: 1 }));
  const warnings = [];
  const options = { fieldValidation, onWarning: (message) => warnings.push(message) };
  const [, change] = await diff(kube, gadgets(group, version, { a: 1, b: 2 }), options);
  expect([change.action, change.object.spec]).toEqual(['configured', { a: 1, b: 2 }]);
  expect(warnings).toEqual([
    `gadget.${group}/g: its definition would change, so the server has not checked it; keelson has checked it offline`,
  ]);
});

test('an object moves to a version that the same apply adds', async () => {
  const kube = await freshClient();
  const group = `${kube.namespace}.example`;
  await apply(kube, gadgets(group, 'v1', { a: 1 }));
  expect(summaryOf(await apply(kube, gadgets(group, 'v2', { a: 2 }))).at(-1)).toBe('Gadget/g configured');
});

test('a group version that is not described has no OpenAPI document', async () => {
  expect(await (await freshClient()).openApi('absent.example/v1')).toBeUndefined();
});

test.each([{ fieldValidation: 'Strict' }, { fieldValidation: 'Ignore' }, { serverSide: true }])(
  'a new field lands in the apply that defines it, with %o',
  async (options) => {
    const kube = await freshClient();
    const group = `${kube.namespace}.example`;
    const spec = {};
    for (const field of ['a', 'b', 'c']) {
      spec[field] = 1;
      const input = gadgets(group, 'v1', spec);
      await apply(kube, input, options);
      expect((await kube.get(input[1])).spec).toEqual(spec);
    }
  },
);
