export type { BuildYamlOptions, BuiltYaml } from '../kustomize/build.js';
export type * from '../kustomize/kustomization-types.js';
export type * from '../kustomize/options.js';
export { build, buildYaml } from '../manifests/build.js';
