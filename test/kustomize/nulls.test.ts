import { expect, test } from 'vitest';

import { build } from '../../src/entry/kustomize.js';
import { stringify } from '../../src/entry/yaml.js';
import { builtKinds } from '../support/build.js';
import { named, Widget } from '../support/objects.js';

test('nulls stay null through two patches', async () => {
  const widget =
    'apiVersion: t.example/v1\nkind: Widget\nmetadata: {name: w, creationTimestamp: null}\nspec: {a: null, b: "null", c: ~}';
  const patches = ['one', 'two'].map((label) => ({
    patch: stringify(named(Widget, 'w', { metadata: { labels: { [label]: 'x' } } })),
  }));
  expect((await builtKinds(widget, { patches })).Widget).toEqual({
    ...Widget,
    metadata: { name: 'w', creationTimestamp: null, labels: { one: 'x', two: 'x' } },
    spec: { a: null, b: 'null', c: null },
  });
});

test("a definition's creationTimestamp stays null through commonLabels and two patch files", async () => {
  const crd = (fields) =>
    named({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' }, 'a.t.example', fields);
  const conversion = { strategy: 'Webhook' };
  const built = await builtKinds(
    [crd({ metadata: { creationTimestamp: null } })],
    { commonLabels: { l: 'x' }, patchesStrategicMerge: ['webhook.yaml', 'annotation.yaml'] },
    {
      'webhook.yaml': stringify(crd({ spec: { conversion } })),
      'annotation.yaml': stringify(crd({ metadata: { annotations: { a: 'x' } } })),
    },
  );
  expect(built.CustomResourceDefinition).toEqual(
    crd({ metadata: { creationTimestamp: null, labels: { l: 'x' }, annotations: { a: 'x' } }, spec: { conversion } }),
  );
});

test('unknown null keys stay null through an idle patch in a base and in its overlay', async () => {
  const kind = { apiVersion: 'apps/v1', kind: 'StatefulSet' };
  const set = named(kind, 's', {
    unknown: { key: null },
    spec: { template: { spec: { containers: [{ name: 'c', key: null }] } } },
  });
  const patches = [{ target: { kind: 'StatefulSet' }, patch: stringify(named(kind, 'any')) }];
  const files = {
    'base/set.yaml': stringify(set),
    'base/kustomization.yaml': stringify({ resources: ['set.yaml'], patches }),
    'overlay/kustomization.yaml': stringify({ resources: ['../base'], patches }),
  };
  expect((await build('overlay', { files })).objects).toEqual([set]);
});
