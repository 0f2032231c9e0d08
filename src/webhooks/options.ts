import type { EndpointOptions } from '../endpoints/endpoints.js';
import type { AdmissionWebhook } from './admission/types.js';
import type { ConversionWebhook } from './conversion/define.js';

export const DEFAULT_WEBHOOK_PORT = 9443;

/** What `mutating`, `validating` and `converting` give. */
export type Webhook = AdmissionWebhook | ConversionWebhook;

/** Which webhooks are served, and where. */
export interface WebhookServerOptions {
  webhooks: readonly Webhook[];
  /** The folder of `tls.crt` and `tls.key`, which are read again when they change. */
  certDir: string;
  /** By default 9443. 0 takes a free one. */
  port?: number | undefined;
  /** By default every address inside a Pod, where the API server must reach it, and `127.0.0.1` elsewhere. */
  host?: string | undefined;
  /** The largest review. By default 16 MiB for admission, and 128 MiB for conversion. */
  maxReviewBytes?: number | undefined;
  /** Told where it listens, once it does. */
  onListening?: ((address: { host: string; port: number }) => void) | undefined;
}

/** What `serveWebhooks` takes. */
export interface ServeWebhooksOptions extends WebhookServerOptions {
  /** When it aborts, no new connection is taken, and the call resolves when the reviews in flight are answered. */
  signal?: AbortSignal | undefined;
  /** How long those may go on before their connections are cut. By default 10,000. */
  gracePeriodMs?: number | undefined;
  /** Serves `/healthz`, `/readyz` and `/metrics`. */
  endpoints?: EndpointOptions | undefined;
  /** Told of each hook that fails, review that is refused and certificate that is unusable. By default, process warnings. */
  onError?: ((error: Error, source: { webhook?: string }) => unknown) | undefined;
}
