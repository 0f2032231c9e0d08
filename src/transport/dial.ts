import { once } from 'node:events';
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { checkServerIdentity, connect as connectTls, type ConnectionOptions, rootCertificates } from 'node:tls';

import { onAbort } from '../core/abort.js';
import { addressOf } from './address.js';
import { type ClientCertificate, type Endpoint, ProxyFailure, RequestRefused } from './contract.js';
import { tunnel } from './proxy.js';

const CONNECT_TIMEOUT_MS = 30_000;
/** TCP's own probes are all that finds a dead link under HTTP/1.1. */
const KEEP_ALIVE_MS = 30_000;

/** What the connections of one pool have in common. */
export interface Line {
  endpoint: Endpoint;
  certificate: ClientCertificate | undefined;
  /** It ends every connection. */
  closed: AbortSignal;
}

/** Plain HTTP is handed to an HTTP proxy request by request, since many allow a tunnel only for TLS. */
export function isForwarded({ server, proxy }: Endpoint): boolean {
  return server.protocol === 'http:' && proxy?.protocol.startsWith('http') === true;
}

/**
 * Opens a connection to the server, through any proxy, and with TLS if that is its scheme. It does not keep the process
 * alive: the deadlines of the requests that wait for it do.
 */
export async function dial({ endpoint, certificate, closed }: Line, protocols: string[]): Promise<Socket> {
  const { server, proxy } = endpoint;
  let socket = connectTcp({ ...addressOf(proxy ?? server), noDelay: true }).setKeepAlive(true, KEEP_ALIVE_MS);
  const giveUp = (reason: string): void => void socket.destroy(new Error(reason));
  const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS, `no answer in ${CONNECT_TIMEOUT_MS / 1000} s`).unref();
  socket.once(
    'close',
    onAbort(closed, () => giveUp('the client was closed')),
  );
  const next = async (layer: Socket, event: string): Promise<void> => {
    // Whoever uses the socket listens too. This is for the time between two users.
    socket = layer.on('error', () => {}).unref();
    await once(socket, event);
  };
  let isAtProxy = proxy !== undefined;
  try {
    await next(socket, 'connect');
    if (proxy?.protocol === 'https:') {
      // kubectl trusts only the cluster's authority here, so a proxy that works with it may have been signed by that.
      const ca = endpoint.ca && [...rootCertificates, endpoint.ca];
      await next(
        secure(socket, addressOf(proxy).host, { ca, rejectUnauthorized: !endpoint.insecure }),
        'secureConnect',
      );
    }
    if (proxy !== undefined && !isForwarded(endpoint)) await tunnel(socket, proxy, server);
    isAtProxy = false;
    if (server.protocol === 'https:') {
      const trust = { ca: endpoint.ca, rejectUnauthorized: !endpoint.insecure, ALPNProtocols: protocols };
      await next(
        secure(socket, endpoint.serverName ?? addressOf(server).host, { ...trust, ...certificate }),
        'secureConnect',
      );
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
    servername: isIP(name) === 0 ? name : '',
    checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
    // Go trusts any certificate that it is given, and OpenSSL by default only a root.
    allowPartialTrustChain: true,
  });
}
