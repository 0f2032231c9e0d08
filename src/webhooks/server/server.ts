// The counterpart of controller-runtime's webhook.Server. It asks for Node's modules only when it starts, since a
// controller without webhooks loads this file too.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Server } from 'node:https';
import type { Duplex } from 'node:stream';

import { after } from '../../core/async/timers.js';
import { KeelsonError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import { listen } from '../../endpoints/listen.js';
import { report } from '../../watch/report-error.js';
import { DEFAULT_WEBHOOK_PORT, type ServeWebhooksOptions, type WebhookServerOptions } from '../options.js';
import { Refusal } from '../review.js';
import { CertificateWatcher } from './certificate.js';
import { Exchange, type ExchangeHost } from './exchange.js';
import { metricsOf } from './metrics.js';
import { type Route, routesOf } from './routes.js';

export const SERVER_OPTION_NAMES: readonly string[] = [
  'webhooks',
  'certDir',
  'port',
  'host',
  'maxReviewBytes',
  'onListening',
];

const DEFAULT_GRACE_PERIOD_MS = 10_000;
const TIME_LIMITS = {
  handshakeTimeout: 10_000,
  headersTimeout: 10_000,
  requestTimeout: 10_000,
  connectionsCheckingInterval: 1000,
  // Go drops an idle connection after 90 s. If this side closed first, a review could be sent just as it did, and fail.
  keepAliveTimeout: 120_000,
};

export class WebhookServer implements ExchangeHost {
  readonly #options: WebhookServerOptions;
  readonly #onError: ServeWebhooksOptions['onError'];
  readonly #routes: Map<string, Route>;
  readonly #certificate: CertificateWatcher;
  readonly #sockets = new Set<Duplex>();
  #server: Server | undefined;
  /** Set during a stop, and called whenever a review ends. */
  #onReviewEnded: (() => void) | undefined;

  constructor(options: WebhookServerOptions, onError: ServeWebhooksOptions['onError']) {
    checkOptions('webhooks', options, SERVER_OPTION_NAMES);
    if (typeof options.certDir !== 'string' || options.certDir === '')
      throw new KeelsonError('webhooks need "certDir", the folder of tls.crt and tls.key');
    this.#options = options;
    this.#onError = onError;
    this.#routes = routesOf(options);
    this.#certificate = new CertificateWatcher(options.certDir);
  }

  /** Whether the API server needs this server in order to read some kind. */
  get converts(): boolean {
    return [...this.#routes.values()].some(({ converts }) => converts);
  }

  async start(): Promise<void> {
    const server = process
      .getBuiltinModule('node:https')
      .createServer({ ...(await this.#certificate.read()), ...TIME_LIMITS }, (request, response) =>
        this.#route(request, response),
      );
    server.on('connection', (socket: Duplex) => {
      this.#sockets.add(socket);
      socket.on('close', () => this.#sockets.delete(socket));
    });
    this.#server = server;
    const onError = (error: unknown): void => this.report(error, undefined);
    await listen('webhooks', server, { ...this.#options, port: this.#options.port ?? DEFAULT_WEBHOOK_PORT }, onError);
    this.#certificate.watch((pair) => server.setSecureContext(pair), onError);
  }

  /** Takes no more connections, and lets the reviews in flight end. */
  async stop(gracePeriodMs: number = DEFAULT_GRACE_PERIOD_MS): Promise<void> {
    this.#certificate.stop();
    const server = this.#server;
    if (server === undefined) return;
    const closed = new Promise((resolve) => server.close(resolve));
    // A connection that has sent no request yet, or has not finished its handshake, would keep the server open.
    const cutConnections = (): void => this.#sockets.forEach((socket) => socket.destroy());
    const cancelDeadline = after(gracePeriodMs, cutConnections);
    this.#onReviewEnded = (): void => {
      if ([...this.#routes.values()].every(({ inFlight }) => inFlight === 0)) cutConnections();
    };
    this.#onReviewEnded();
    await closed;
    cancelDeadline();
  }

  whyNotReady(): string | undefined {
    return this.#server?.listening === true ? undefined : 'the webhooks are not being served';
  }

  metrics(): string {
    return metricsOf([...this.#routes.values()], this.#certificate.counts);
  }

  send(response: ServerResponse, code: number, json: string): void {
    if (this.#onReviewEnded !== undefined) response.setHeader('connection', 'close');
    response
      .writeHead(code, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(json) })
      .end(json);
  }

  refuse(response: ServerResponse, { code, message }: Refusal): void {
    this.send(response, code, JSON.stringify({ apiVersion: 'v1', kind: 'Status', status: 'Failure', code, message }));
  }

  report(thrown: unknown, path: string | undefined): void {
    const onError = this.#onError;
    const source = path === undefined ? {} : { webhook: path };
    report(
      path ? `the webhook ${path}` : 'the webhooks',
      thrown,
      onError && ((error): unknown => onError(error, source)),
    );
  }

  reviewEnded(): void {
    this.#onReviewEnded?.();
  }

  #route(request: IncomingMessage, response: ServerResponse): void {
    const url = request.url!;
    const route = this.#routes.get(url.includes('?') ? url.slice(0, url.indexOf('?')) : url);
    if (route === undefined) {
      const paths = [...this.#routes.keys()].join(', ');
      return this.refuse(response, new Refusal(404, `no webhook has this path; the paths are ${paths}`));
    }
    new Exchange(this, route, response).start(request);
  }
}
