// Gives the failures of a connection the names, codes and leading words that programs test for.
import { codeOf, messageOf, type NetworkError } from '../../core/errors.js';
import { AbortError, FetchError } from './errors.js';

/** The reason of an abort for which the program gave none. 1.x has `type`, and 2.x is a `DOMException`. */
export function abortReasonOf({ reason }: AbortSignal): unknown {
  const isDefault = reason instanceof AbortError && codeOf(reason) === DOMException.ABORT_ERR;
  return isDefault
    ? Object.assign(new DOMException('The user aborted a request.', 'AbortError'), { type: 'aborted' })
    : reason;
}

/** Rewords one of keelson's errors as an HTTP library of @kubernetes/client-node would have put it. */
export type Rewording = (error: NetworkError, url: URL) => Error;

/** As node-fetch, in 1.x, but without a password that the server's URL may hold. */
export const asNodeFetch: Rewording = (error, { origin, pathname, search }) =>
  marked(
    new FetchError(
      `request to ${origin}${pathname}${search} failed, reason: ${reasonOf(error)}`,
      'system',
      error.cause,
    ),
  );

/** As undici's `fetch`, in 2.x. */
export const asUndici: Rewording = ({ cause }) =>
  marked(Object.assign(new TypeError('fetch failed', { cause }), { code: codeOf(cause) }));

/** As the `request` package in 0.22, which passes on Node's own error, with its `code`, `syscall` and `address`. */
export const asRequest: Rewording = (error) => {
  const { cause } = error;
  const fields = typeof cause === 'object' && cause;
  return marked(Object.assign(new Error('', { cause }), fields, { message: reasonOf(error) }));
};

/** For a stream that is cut short. It has the class of 2.x's error, and the code and words of 1.x's. */
export const asPrematureClose: Rewording = ({ cause }) =>
  marked(Object.assign(new TypeError('Premature close', { cause }), { code: 'ERR_STREAM_PREMATURE_CLOSE' }));

const connectionFailures = new WeakSet<Error>();

/** Whether a server could not be reached or a connection broke, in whichever words. */
export function isConnectionFailure(error: unknown): error is Error {
  return error instanceof FetchError || connectionFailures.has(error as Error);
}

function marked(error: Error): Error {
  connectionFailures.add(error);
  return error;
}

/** Node's words, followed by keelson's where those say more: what is wrong with TLS, or that the proxy is at fault. */
function reasonOf({ message, cause }: NetworkError): string {
  const words = cause === undefined ? '' : ((cause as Partial<Error>).message ?? messageOf(cause));
  const saysMore = /certificate|TLS|the proxy/.test(message) && !message.startsWith('the connection to http');
  return words === '' ? message : saysMore ? `${words}; ${message}` : words;
}
