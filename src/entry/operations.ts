export {
  type SetContextOptions,
  type SwitchContextOptions,
  setContext,
  switchContext,
} from '../config/kubeconfig/change-contexts.js';
export { viewKubeconfig, type ViewKubeconfigOptions } from '../config/kubeconfig/view.js';
export { type AccessQuestion, canI, listPermissions, type Permission, whoAmI } from '../operations/access.js';
export {
  makeConfigMap,
  makeRegistrySecret,
  makeSecret,
  makeTlsSecret,
  type ConfigNaming,
  type RegistryLogin,
} from '../operations/config-objects.js';
export type { DataSources } from '../operations/data-sources.js';
export { imagePatch } from '../operations/images.js';
export { jsonPath, jsonPathTemplate, type JsonPathTemplateOptions } from '../operations/json-path.js';
export { type MetadataChanges, metadataPatch, type PairChanges } from '../operations/metadata.js';
export { patchLocally } from '../operations/patch-locally.js';
export { restartRollout } from '../operations/rollout.js';
export { type RolloutStatus, rolloutStatus } from '../status/rollout.js';
export { followRollout, type FollowRolloutOptions } from '../watch/wait/follow-rollout.js';
export { waitForEach, type WaitForEachOptions, type WaitOutcome } from '../watch/wait/wait-for-each.js';
export { scale, type ScaleOptions } from '../operations/scale.js';
export { getTable, type Table, type TableColumn, type TableOptions, type TableRow } from '../operations/table.js';
export { hasCondition, hasValue } from '../operations/wait-tests.js';
