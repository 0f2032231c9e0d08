export type { BuildOptions } from '../kustomize/build.js';
export type * from '../kustomize/kustomization-types.js';
export { build } from '../manifests/build.js';
