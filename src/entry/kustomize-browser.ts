export { blame, type BlameEntry, type BlameWrite } from '../kustomize/blame/blame.js';
export { type BlamedDocument, blameLines } from '../kustomize/blame/blame-lines.js';
export type { BlameTarget } from '../kustomize/blame/find-resource.js';
export { build, buildYaml } from '../kustomize/portable-build.js';
