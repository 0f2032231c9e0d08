import { expect, test } from 'vitest';

import { build } from '../../src/entry/kustomize.js';

/** The names of the ConfigMaps `xy` and `xyz` that a patch's target selects. */
async function selectedBy(name: string) {
  const kustomization = {
    configMapGenerator: ['xy', 'xyz'].map((each) => ({ name: each, options: { disableNameSuffixHash: true } })),
    patches: [{ target: { name }, patch: '[{"op": "add", "path": "/immutable", "value": true}]' }],
  };
  const { objects } = await build('.', { files: { 'kustomization.yaml': JSON.stringify(kustomization) } });
  return objects.filter((object) => object['immutable']).map(({ metadata }) => metadata.name);
}

test('two groups of a pattern may have one name, as in Go', async () => {
  expect(await selectedBy('(?P<a>x)(?P<a>y)')).toEqual(['xy']);
});

test.each([
  ['is not a valid regular expression: invalid or unsupported Perl syntax', '(?=a)'],
  ["is a regular expression that is larger than keelson's limit", 'a{1000}'.repeat(101)],
])('a pattern that %s is refused', (problem, pattern) => expect(selectedBy(pattern)).rejects.toThrow(problem));
