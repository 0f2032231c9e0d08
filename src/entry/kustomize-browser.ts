export { build, buildYaml } from '../kustomize/portable-build.js';
