import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import { connect as connectTls, type ConnectionOptions, type SecureContext } from 'node:tls';

import { onAbort } from '../../core/async/abort.js';
import type { ClientCertificate, Endpoint } from '../contract.js';
import { ProxyFailure, RequestRefused } from '../failures.js';
import { addressOf } from './address.js';
import { connectUnintercepted, refuseIntercepted } from './interception.js';
import { tunnel } from './proxy-tunnel.js';
import { checkIdentity } from './server-identity.js';
import { contextTrusting, systemRoots } from './trust.js';

const CONNECT_TIMEOUT_MS = 30_000;
/** TCP's own probes are all that finds a dead link under HTTP/1.1, or after a GOAWAY, when Node sends no ping. */
const KEEP_ALIVE_MS = 30_000;

/** What the connections of one pool have in common. */
export interface DialOptions {
  endpoint: Endpoint;
  certificate: ClientCertificate | undefined;
  /** It ends every connection. */
  closed: AbortSignal;
}

/** Kept, since reading hundreds of authorities takes longer than a handshake. */
const contexts = new WeakMap<DialOptions, { proxy?: SecureContext; server?: SecureContext }>();

/** Plain HTTP is handed to an HTTP proxy request by request, since many allow a tunnel only for TLS. */
export function isForwarded({ server, proxy }: Endpoint): boolean {
  return server.protocol === 'http:' && proxy?.protocol.startsWith('http') === true;
}

/**
 * Opens a connection to the server, through any proxy, and with TLS if that is its scheme. It does not keep the process
 * alive: the deadlines of the requests that wait for it do.
 *
 * A connection for an upgrade is given that request's signal, which ends it. It is never forwarded, always tunnelled.
 */
export async function dial(dialOptions: DialOptions, protocols: string[], upgrading?: AbortSignal): Promise<Socket> {
  const { endpoint, certificate, closed } = dialOptions;
  const { server, proxy, ca, insecure } = endpoint;
  const kept = contexts.get(dialOptions) ?? {};
  contexts.set(dialOptions, kept);
  let socket = connectUnintercepted({ ...addressOf(proxy ?? server), noDelay: true }).setKeepAlive(true, KEEP_ALIVE_MS);
  const giveUp = (reason: string): void => void socket.destroy(new Error(reason));
  const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS, `no answer in ${CONNECT_TIMEOUT_MS / 1000} s`).unref();
  socket.once(
    'close',
    onAbort(upgrading ?? closed, () => giveUp('the client was closed')),
  );
  const next = async (layer: Socket, event: string): Promise<void> => {
    // Whoever uses the socket listens too. This is for the time between two users.
    socket = layer.on('error', () => {}).unref();
    refuseIntercepted(socket);
    await once(socket, event);
  };
  let isAtProxy = proxy !== undefined;
  try {
    await next(socket, 'connect');
    if (proxy?.protocol === 'https:') {
      // kubectl trusts only the cluster's authority here, so a proxy that works with it may have been signed by that.
      kept.proxy ??= contextTrusting([...systemRoots(), ...(ca ? [ca] : [])]);
      const trust = { secureContext: kept.proxy, rejectUnauthorized: !insecure };
      await next(secure(socket, addressOf(proxy).host, trust), 'secureConnect');
    }
    if (proxy !== undefined && (upgrading !== undefined || !isForwarded(endpoint))) await tunnel(socket, proxy, server);
    isAtProxy = false;
    if (server.protocol === 'https:') {
      kept.server ??= contextTrusting(ca ? [ca] : insecure ? [] : systemRoots(), certificate);
      const trust = { secureContext: kept.server, rejectUnauthorized: !insecure, ALPNProtocols: protocols };
      await next(secure(socket, endpoint.serverName ?? addressOf(server).host, trust), 'secureConnect');
    }
    return socket;
  } catch (cause) {
    socket.destroy();
    if (isAtProxy) throw new ProxyFailure('', { cause });
    throw (cause as NodeJS.ErrnoException).code === 'ECONNRESET' ? new RequestRefused((cause as Error).message) : cause;
  } finally {
    clearTimeout(timer);
  }
}

function secure(socket: Socket, name: string, options: ConnectionOptions): Socket {
  return connectTls({
    ...options,
    socket,
    // Server Name Indication may not carry an address.
    ...(isIP(name) === 0 && { servername: name }),
    checkServerIdentity: (_, certificate) => checkIdentity(name, certificate),
  });
}
