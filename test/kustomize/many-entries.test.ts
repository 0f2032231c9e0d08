// Patches, images and replicas find their objects through indexes, which must stay correct after each entry's changes.
import { expect, test } from 'vitest';

import { buildFrom } from '../support/build.js';
import { ConfigMap, deployment, named } from '../support/objects.js';

const rename = (name, value) => ({
  target: { name },
  patch: JSON.stringify([{ op: 'replace', path: '/metadata/name', value }]),
});

test('an image is found by the name that an earlier entry gave it, and not by its former one', async () => {
  const containers = ['a.io/x:1', 'a-io/x', 'a.io/xy', 'b'].map((image, index) => ({ name: `c${index}`, image }));
  const images = [
    { name: 'b', newTag: 'early' },
    { name: 'a.io/x', newName: 'b' },
    { name: 'a.io/x', newTag: 'never' },
    { name: 'b', newTag: 'late' },
    { name: '.*y', newTag: 'pattern' },
  ];
  const [{ spec }] = (await buildFrom([deployment('web', containers)], { images }, {}, { bugCompatible: true }))
    .objects;
  expect(spec.template.spec.containers.map(({ image }) => image)).toEqual([
    'b:late',
    'b:late',
    'a.io/xy:pattern',
    'b:late',
  ]);
});

test('images in an annotation follow each entry while provenance is kept', async () => {
  const { objects } = await buildFrom(
    [named(ConfigMap, 'c', { metadata: { annotations: { image: 'a' } } })],
    {
      images: [
        { name: 'a', newName: 'b' },
        { name: 'b', newTag: '2' },
      ],
      configurations: ['c.yaml'],
      buildMetadata: ['managedByLabel'],
    },
    { 'c.yaml': 'images: [{path: metadata/annotations/image}]' },
  );
  expect(objects[0].metadata.annotations.image).toBe('b:2');
});

test('a patch finds an object by the name that an earlier one gave it', async () => {
  const patches = [rename('a', 'c'), rename('c', 'd'), rename('b', 'c')];
  const { objects } = await buildFrom([named(ConfigMap, 'a'), named(ConfigMap, 'b')], { patches });
  expect(objects.map(({ metadata }) => metadata.name)).toEqual(['c', 'd']);
});

test('a patch may not rename an object to another one', async () => {
  const patch = {
    target: { name: 'a' },
    patch: JSON.stringify(named(ConfigMap, 'b')),
    options: { allowNameChange: true },
  };
  await expect(buildFrom([named(ConfigMap, 'a'), named(ConfigMap, 'b')], { patches: [patch] })).rejects.toThrow(
    /twice|already/,
  );
});

test.each([
  ['1_0.5', 'x10.5'],
  ['+007', 'x7'],
  ['0x1F', /not written in decimal/],
])('a var of %s gives %s', async (number, expected) => {
  const text = `apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nn: ${number}\nspec: {containers: [{args: [x$(N)]}]}`;
  const vars = [{ name: 'N', objref: { apiVersion: 'v1', kind: 'Pod', name: 'p' }, fieldref: { fieldPath: 'n' } }];
  const result = await buildFrom(text, { vars }).then(({ objects }) => objects[0].spec.containers[0].args[0], String);
  expect(result).toMatch(expected);
});
