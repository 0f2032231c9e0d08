// `kubectl port-forward`, for one port.
import type { Socket } from 'node:net';

import type { Client } from '../../client/client.js';
import { AbortScope, onAbort } from '../../core/async/abort.js';
import { isApiError, KeelsonError } from '../../core/errors.js';
import type { Pod } from '../../kinds/core/v1.js';
import type { Link } from '../../transport/upgrade/link.js';
import { report } from '../../watch/report-error.js';
import { checkPodOptions, type PodOptions, type PodTarget, scopeOf, type Timed } from '../options.js';
import { carry, connectTo, LINGER_MS, type Route } from './forward-connection.js';
import { Router } from './forward-router.js';
import { addressOf, checkAddresses, listenOnAll } from './listen.js';
import { isPort } from './ports.js';

/** What `portForward` takes. */
export interface PortForwardOptions extends PodOptions, Timed {
  /** The number or name of a port: the Service's, or for any other target the Pod's. */
  port: number | string;
  /** By default a free one. `'same'` is the number of `port`. */
  localPort?: number | 'same' | undefined;
  /** The IP addresses to listen on. By default `localhost`, which is both 127.0.0.1 and ::1. */
  address?: string | readonly string[] | undefined;
  /** When it aborts, the forward closes. If it was still starting, that rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Called for each connection as it is accepted. */
  onConnection?: (() => unknown) | undefined;
  /** Called for each connection that fails, which is then reset. By default the error becomes a process warning. */
  onError?: ((error: Error) => unknown) | undefined;
}

/** A local port that leads to a Pod. */
export interface PortForward {
  readonly localPort: number;
  /** The IP addresses that it listens on. */
  readonly addresses: readonly string[];
  /** Where connections go now. */
  readonly pod: Pod;
  /** The port in that Pod. */
  readonly remotePort: number;
  /** Resolves once it is closed, and rejects if it closed itself, on finding that its target is gone. */
  readonly closed: Promise<void>;
  /** Stops listening and ends every connection, and resolves when that is done. */
  close(): Promise<void>;
}

/**
 * Listens on a local port, and carries each connection to a Pod. For a Service or a workload, it moves to another Pod
 * when the first one goes.
 *
 * @example
 * const web = await portForward(kube, Service, { name: 'web', port: 80 });
 * await fetch(`http://localhost:${web.localPort}/`);
 * await web.close();
 */
export async function portForward(kube: Client, target: PodTarget, options: PortForwardOptions): Promise<PortForward> {
  checkPodOptions('portForward', options, ['port', 'localPort', 'address', 'timeoutMs', 'onConnection', 'onError']);
  const { port, localPort = 0, address = 'localhost' } = options;
  if (!isPort(port) && (typeof port !== 'string' || /^\d*$/.test(port))) {
    throw new KeelsonError("port must be a number from 1 to 65535, or a port's name");
  }
  if (!isPort(localPort) && localPort !== 0 && localPort !== 'same') {
    throw new KeelsonError('localPort must be a number from 0 to 65535, or "same"');
  }
  const addresses = [address].flat();
  checkAddresses(addresses);

  const scope = scopeOf(kube, 'portForward', options);
  try {
    const router = await Router.start(kube, target, { ...options, signal: scope.signal }, () => scope.abort());
    const accept = (socket: Socket): void => void serve(kube, socket, router, { ...options, signal: scope.signal });
    const servers = await listenOnAll(addresses, localPort === 'same' ? router.offeredPort : localPort, accept);
    scope.clearDeadline();
    const listening = servers.map(addressOf);
    // A failure to accept one connection, as when file descriptors run out, leaves the server listening.
    for (const server of servers) server.on('error', (error) => report('portForward', error, options.onError));
    const stopped = Promise.all(servers.map((server) => new Promise((resolve) => server.once('close', resolve))));
    const closed = stopped.then(() => (scope.release(), router.gone && Promise.reject(router.gone)));
    // A caller need not await `closed`, so its rejection must not end the process. The connections report the failure
    // too.
    closed.catch(() => {});
    onAbort(scope.signal, () => servers.forEach((server) => server.close()));
    scope.signal.throwIfAborted();
    return {
      localPort: listening[0]!.port,
      addresses: listening.map((each) => each.address),
      get pod() {
        return router.route.pod;
      },
      get remotePort() {
        return router.route.port;
      },
      closed,
      async close() {
        scope.abort();
        await stopped;
      },
    };
  } catch (error) {
    scope.release();
    throw error;
  }
}

async function serve(kube: Client, socket: Socket, router: Router, options: PortForwardOptions): Promise<void> {
  const scope = new AbortScope(options.signal);
  // A failed connection is reset, since after a normal close the local client would take a partial reply for a whole
  // one.
  const reset = (): unknown => socket.destroyed || socket.resetAndDestroy();
  const unlisten = onAbort(options.signal, () => (router.gone ? reset() : socket.destroy()));
  socket.on('error', () => scope.abort()).once('close', unlisten);
  let { route } = router;
  const open = async (): Promise<Link> => {
    try {
      return await connectTo(kube, route, scope.signal);
    } catch (error) {
      const next: Route | undefined = isApiError(error) ? await router.after(route) : undefined;
      if (next === undefined) throw error;
      return connectTo(kube, (route = next), scope.signal);
    }
  };
  try {
    options.onConnection?.();
    await carry(socket, socket, await open(), scope);
    // A local client that goes on writing gets a reset, to show that nobody reads. The reset is delayed, since it could
    // discard a reply that the client has yet to read.
    socket.end(() => socket.once('data', () => setTimeout(reset, LINGER_MS).unref()));
  } catch (error) {
    if (scope.signal.aborted) return void socket.end();
    reset();
    report('portForward', error, options.onError);
    void router.after(route);
  } finally {
    scope.release();
  }
}
