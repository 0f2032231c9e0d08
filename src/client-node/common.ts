// The exports that are the same in the current entry point and the v0 one.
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
export * from './informer/cache-map.js';
export {
  type Authenticator,
  AzureAuth,
  ExecAuth,
  FileAuth,
  GoogleCloudPlatformAuth,
  OpenIDConnectAuth,
} from './config/authenticators.js';
export * from './config/config-files.js';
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
} from './config/config-types.js';
export * from './informer/event-types.js';
export type { ContainerMetric, Usage } from './metrics.js';
export { V1MicroTime } from './models/micro-time.js';
export { Attach, Exec } from './pods/pod-classes.js';
export type { LogOptions } from './pods/pod-log.js';
export * from './pods/terminal-size-queue.js';
export { type StreamInterface, WebSocketHandler, type WebSocketInterface } from './pods/web-socket-handler.js';
export { ContainerStatus, CurrentResourceUsage, ResourceUsage } from './top.js';
export type * from './models/types.js';
