export type { EndpointOptions } from '../endpoints/endpoints.js';
export { mutating, validating } from '../webhooks/admission/define.js';
export type {
  AdmissionContext,
  AdmissionOptions,
  AdmissionWebhook,
  DenyOptions,
  Draft,
  MatchCondition,
  Mutate,
  MutatingOptions,
  Operation,
  ResourceRule,
  UserInfo,
  Validate,
  WebhookRegistration,
} from '../webhooks/admission/types.js';
export {
  type ConversionWebhook,
  type Convert,
  type Converted,
  converting,
  type ConvertingOptions,
} from '../webhooks/conversion/define.js';
export type { ServeWebhooksOptions, Webhook, WebhookServerOptions } from '../webhooks/options.js';
export { serveWebhooks } from '../webhooks/serve-webhooks.js';
