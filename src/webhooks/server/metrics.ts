import { type Family, formatFamilies } from '../../endpoints/prometheus.js';
import type { CertificateWatcher } from './certificate.js';
import type { Route } from './routes.js';

/** The names and labels are controller-runtime's, so that its dashboards and alerts work. */
export function metricsOf(routes: readonly Route[], { reads, errors }: CertificateWatcher['counts']): string {
  const counter = (name: string, help: string, count: number): Family => ({
    name,
    type: 'counter',
    help,
    samples: [[{}, count]],
  });
  const failures = (converts: boolean): number =>
    routes.reduce((sum, route) => sum + (route.converts === converts ? route.failures : 0), 0);
  return formatFamilies([
    {
      name: 'controller_runtime_webhook_requests_total',
      type: 'counter',
      help: 'Reviews, by the HTTP status of their answer.',
      samples: routes.flatMap(({ path, countsByCode }) =>
        Array.from(countsByCode, ([code, count]): Family['samples'][0] => [
          { code: String(code), webhook: path },
          count,
        ]),
      ),
    },
    {
      name: 'controller_runtime_webhook_requests_in_flight',
      type: 'gauge',
      help: 'Reviews that are being answered.',
      samples: routes.map(({ path, inFlight }) => [{ webhook: path }, inFlight]),
    },
    {
      name: 'controller_runtime_webhook_latency_seconds',
      type: 'histogram',
      help: 'How long reviews took.',
      samples: routes.map(({ path, seconds }) => [{ webhook: path }, seconds]),
    },
    counter('controller_runtime_webhook_panics_total', 'Admission hooks that failed.', failures(false)),
    counter('controller_runtime_conversion_webhook_panics_total', 'Conversions that failed.', failures(true)),
    counter('certwatcher_read_certificate_total', 'Certificates that were loaded.', reads),
    counter('certwatcher_read_certificate_errors_total', 'Times that the certificate was unusable.', errors),
  ]);
}
