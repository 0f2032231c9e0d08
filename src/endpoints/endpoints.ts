import { checkOptions } from '../core/options.js';
import { listen } from './listen.js';

/** Where `/healthz`, `/readyz` and `/metrics` are served, over plain HTTP and to anyone who can connect. */
export interface EndpointOptions {
  /** The port to listen on. 0 takes a free one. */
  port: number;
  /** By default every address inside a Pod, where the kubelet must reach it, and `127.0.0.1` elsewhere. */
  host?: string | undefined;
  /** Told where it listens, before the caches start. */
  onListening?: ((address: { host: string; port: number }) => void) | undefined;
  /** Gives more metrics, in Prometheus's text format, as prom-client's `register.metrics()` does. */
  extraMetrics?: (() => string | Promise<string>) | undefined;
}

export interface Probes {
  whyNotReady(): string | undefined;
  metrics(): string;
  onError(thrown: unknown): void;
}

/** Starts the server, and resolves with the function that closes it. */
export async function serveEndpoints(options: EndpointOptions, probes: Probes): Promise<() => Promise<void>> {
  checkOptions('endpoints', options, ['port', 'host', 'onListening', 'extraMetrics']);

  async function answer(path: string | undefined): Promise<[status: number, text: string]> {
    if (path === '/healthz') return [200, 'ok\n'];
    if (path === '/metrics') return [200, probes.metrics() + ((await options.extraMetrics?.()) ?? '')];
    if (path !== '/readyz') return [404, 'the paths are /healthz, /readyz and /metrics\n'];
    const why = probes.whyNotReady();
    return why === undefined ? [200, 'ok\n'] : [503, `${why}\n`];
  }
  const server = process.getBuiltinModule('node:http').createServer(({ url }, response) => {
    const send = ([status, text]: [number, string]): unknown =>
      response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(text);
    answer(url?.split('?')[0]).then(send, (thrown: unknown) => {
      probes.onError(thrown);
      send([500, 'extraMetrics failed\n']);
    });
  });
  await listen('endpoints', server, options, (error) => probes.onError(error));
  return () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections());
}
