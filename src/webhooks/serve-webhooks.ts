import { onAbort } from '../core/async/abort.js';
import { checkOptions } from '../core/options.js';
import { serveEndpoints } from '../endpoints/endpoints.js';
import { report } from '../watch/report-error.js';
import type { ServeWebhooksOptions } from './options.js';
import { SERVER_OPTION_NAMES, WebhookServer } from './server/server.js';

/**
 * Serves webhooks over HTTPS until the signal aborts. It rejects only at the start, as for a missing certificate or a
 * port that is taken.
 *
 * @example
 * await serveWebhooks({ certDir: '/certs', signal, webhooks: [mutating(Site, setDefaults), validating(Site, check)] });
 */
export async function serveWebhooks(options: ServeWebhooksOptions): Promise<void> {
  checkOptions('serveWebhooks', options, [...SERVER_OPTION_NAMES, 'signal', 'gracePeriodMs', 'endpoints', 'onError']);
  const { signal, gracePeriodMs, endpoints, onError, ...serverOptions } = options;
  const server = new WebhookServer(serverOptions, onError);
  if (signal?.aborted === true) return;
  const closeEndpoints =
    endpoints &&
    (await serveEndpoints(endpoints, {
      whyNotReady: () => server.whyNotReady(),
      metrics: () => server.metrics(),
      onError: (thrown) => report('the endpoints', thrown, onError && ((error): unknown => onError(error, {}))),
    }));
  try {
    await server.start();
    await new Promise<void>((resolve) => onAbort(signal, resolve));
  } finally {
    await server.stop(gracePeriodMs);
    await closeEndpoints?.();
  }
}
