// The ways in which a connection can fail. Outside the transport, each is the `cause` of a `NetworkError`.
import { codeOf } from '../core/errors.js';

/** The server did not start on a request, so any request may be sent again. */
export class RequestRefused extends Error {}

/** The server did not choose HTTP/2. */
export class Http2NotOffered extends Error {}

/** The server granted an upgrade, but not to the protocol that was asked for. */
export class UpgradeMismatch extends Error {}

/** The proxy failed, and the server was not reached. The `cause` says how. */
export class ProxyFailure extends Error {}

/** The error for a connection that was lost while the server may have been at work. */
export function connectionLost(message: string): Error {
  return Object.assign(new Error(message), { code: 'ECONNRESET' });
}

/** Whether a `NetworkError` with this cause is of a connection that was made and then lost. */
export function isConnectionLost(cause: unknown): boolean {
  return cause instanceof RequestRefused || /^(?:ECONNRESET|EPIPE|ERR_HTTP2_.*)$/.test(String(codeOf(cause)));
}
