// What both entries export as it is.
export {
  add,
  containerTotalForResource,
  findSuffix,
  quantityToScalar,
  ResourceStatus,
  totalCPU,
  totalCPUForContainer,
  totalForResource,
  totalMemory,
  totalMemoryForContainer,
} from './amounts.js';
export * from './cache-map.js';
export * from './config-files.js';
export {
  ActionOnInvalid,
  type ConfigOptions,
  type Context,
  exportCluster,
  exportContext,
  exportUser,
  newClusters,
  newContexts,
  newUsers,
  type User,
} from './config-types.js';
export * from './informer.js';
export type { ContainerMetric, Usage } from './metrics.js';
export { V1MicroTime } from './micro-time.js';
export { Attach, Exec, PortForward } from './pod-classes.js';
export type { LogOptions } from './pod-log.js';
export { ContainerStatus, CurrentResourceUsage, ResourceUsage } from './top.js';
export type * from './types.js';
