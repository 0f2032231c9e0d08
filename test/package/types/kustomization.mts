import { build, type Kustomization } from 'keelson/kustomize';

const overlay: Kustomization = {
  resources: ['base'],
  images: [{ name: 'web', newTag: '2' }],
  transformers: [(objects) => objects.filter(({ kind }) => kind !== 'Secret')],
};
await build(overlay);

// @ts-expect-error: the field is namePrefix
await build({ nameprefix: 'a-' });
// @ts-expect-error: the field is newTag
await build({ images: [{ name: 'web', tag: '2' }] });
