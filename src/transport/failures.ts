// The ways in which a connection can fail. Outside the transport, each is the `cause` of a `NetworkError`.
import { codeOf } from '../core/errors.js';

/** The server did not begin to process the request, so even a write may safely be sent again. */
export class RequestRefused extends Error {}

/** The server did not choose HTTP/2 in the TLS handshake (ALPN), so the transport falls back on HTTP/1.1. */
export class Http2NotOffered extends Error {}

/** The server granted an upgrade, but not to the protocol that was asked for. */
export class UpgradeMismatch extends Error {}

/** The proxy failed, and the server was not reached. The `cause` says how. */
export class ProxyFailure extends Error {}

/** Makes the error for a connection that was lost while the server may have been processing a request. */
export function connectionLost(message: string): Error {
  return Object.assign(new Error(message), { code: 'ECONNRESET' });
}

/** Whether the `cause` of a `NetworkError` is a connection that was established and then lost. */
export function isConnectionLost(cause: unknown): boolean {
  return cause instanceof RequestRefused || /^(?:ECONNRESET|EPIPE|ERR_HTTP2_.*)$/.test(String(codeOf(cause)));
}
