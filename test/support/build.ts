import { build } from '../../src/entry/kustomize.js';
import { stringify, stringifyAll } from '../../src/entry/yaml.js';

/** Builds a kustomization over `resources`, which are objects or YAML text, with other `files` beside it. */
export function buildFrom(resources, kustomization = {}, files = {}, options = {}) {
  return build('app', {
    ...options,
    files: {
      'app/kustomization.yaml': stringify({ resources: ['all.yaml'], ...kustomization }),
      'app/all.yaml': typeof resources === 'string' ? resources : stringifyAll(resources),
      ...Object.fromEntries(Object.entries(files).map(([path, content]) => [`app/${path}`, content])),
    },
  });
}

/** The built objects, by kind. */
export async function builtKinds(...args) {
  return Object.fromEntries((await buildFrom(...args)).objects.map((object) => [object.kind, object]));
}
