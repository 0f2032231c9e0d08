export * from '../client-node/common.js';
export type { Cluster } from '../client-node/config/config-types.js';
export * from '../client-node/current/configuration.js';
export * from '../client-node/current/conversions.js';
export { ApiException, RequiredError } from '../client-node/current/exceptions.js';
export * from '../client-node/current/generated/apis.js';
export * from '../client-node/current/generated/models.js';
export {
  HttpException,
  type HttpFile,
  HttpInfo,
  type HttpLibrary,
  HttpMethod,
  IsomorphicFetchHttpLibrary,
  type PromiseHttpLibrary,
  type RequestBody,
  RequestContext,
  type ResponseBody,
  ResponseContext,
  SelfDecodingBody,
  wrapHttpLibrary,
} from '../client-node/current/http.js';
export * from '../client-node/current/kube-config.js';
export * from '../client-node/current/monitoring.js';
export * from '../client-node/current/object-api.js';
export { from, map, mergeMap, Observable, of } from '../client-node/current/observable.js';
export {
  type ExecCredentialPluginAllowlistEntry,
  ExecCredentialPluginDeniedError,
  type ExecCredentialPluginPolicy,
  type ExecCredentialPluginPolicyType,
  parseKubercExecCredentialPluginPolicy,
  validateExecCredentialPluginPolicy,
} from '../client-node/current/plugin-policy.js';
export * from '../client-node/current/pods.js';
export * from '../client-node/current/watching.js';
export * from '../client-node/http/errors.js';
export type { NodeMetric, NodeMetricsList, PodMetric, PodMetricsList } from '../client-node/metrics.js';
export { PatchStrategy } from '../client-node/models/operations.js';
export { NodeStatus, PodStatus } from '../client-node/top.js';
