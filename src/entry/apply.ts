export { apply, type ApplyOptions } from '../apply/apply.js';
export type { ApplyInput } from '../apply/input.js';
export { ApplyError, type ApplyFailure, isApplyError, type Outcome } from '../apply/outcome.js';
export type { Stage } from '../apply/stages.js';
export type { Manifests } from '../core/object.js';
export { parseManifests } from '../manifests/parse-manifests.js';
export { readManifests, type ReadManifestsOptions } from '../manifests/read-manifests.js';
