import { isIP } from 'node:net';
import { checkServerIdentity, connect, type ConnectionOptions, type TLSSocket } from 'node:tls';

import { codeOf, messageOf, NetworkError } from '../core/errors.js';
import type { Endpoint } from './contract.js';

const CONNECT_TIMEOUT_MS = 30_000;

export function tlsOptionsOf({ server, ca, insecure, serverName, clientCertificate }: Endpoint): ConnectionOptions {
  const host = server.hostname.replace(/^\[|\]$/g, '');
  const expected = serverName ?? host;
  return {
    host,
    port: Number(server.port || (server.protocol === 'https:' ? 443 : 80)),
    // Server Name Indication may not carry an address.
    servername: isIP(expected) === 0 ? expected : '',
    checkServerIdentity: (_, certificate) => checkServerIdentity(expected, certificate),
    rejectUnauthorized: insecure !== true,
    ca,
    ...clientCertificate,
  };
}

/**
 * Opens a TLS connection that offers HTTP/2 and HTTP/1.1. It does not keep the process alive: the deadlines of the
 * requests that wait for it do.
 */
export function dial(endpoint: Endpoint, signal: AbortSignal): Promise<TLSSocket> {
  return new Promise((resolve, reject) => {
    const socket = connect({ ...tlsOptionsOf(endpoint), ALPNProtocols: ['h2', 'http/1.1'] });
    const giveUp = (reason: string): void => void socket.destroy(new Error(reason));
    const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS, `no answer in ${CONNECT_TIMEOUT_MS / 1000} s`).unref();
    const onClose = (): void => giveUp('the client was closed');
    const settle = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', onClose);
    };
    signal.addEventListener('abort', onClose);
    socket.unref().setNoDelay(true);
    socket.on('error', (error) => {
      settle();
      reject(error);
    });
    socket.once('secureConnect', () => {
      settle();
      resolve(socket);
    });
  });
}

/** Says in one line what went wrong with a connection, and with which server. */
export function networkError(endpoint: Endpoint, cause: unknown): NetworkError {
  const code = String(codeOf(cause));
  const server = endpoint.server.origin;
  // A host with several addresses fails with an AggregateError, which has a code and no message.
  const detail = messageOf(cause) || code;
  if (/CERT|UNABLE_TO_VERIFY|UNABLE_TO_GET_ISSUER/.test(code) && !code.includes('ALERT')) {
    return new NetworkError(`the certificate of ${server} is not trusted: ${detail}`, { cause });
  }
  if (code === 'ECONNREFUSED') return new NetworkError(`cannot reach ${server}: connection refused`, { cause });
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') {
    return new NetworkError(`cannot reach ${server}: its name does not resolve`, { cause });
  }
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') {
    return new NetworkError(`cannot reach ${server}: it does not speak TLS`, { cause });
  }
  return new NetworkError(`the connection to ${server} failed: ${detail}`, { cause });
}
