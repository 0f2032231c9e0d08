import { isApiError } from '../../core/errors.js';
import { rethrow } from '../http/send.js';

/** Rewords a refused upgrade as `ws` does, since programs search the message for "Unexpected server response: 403". */
export function opened<Socket>(opening: Promise<unknown>): Promise<Socket> {
  return (opening as Promise<Socket>).catch((error: unknown) => {
    if (isApiError(error)) error.message = `Unexpected server response: ${error.code}: ${error.message}`;
    // @kubernetes/client-node rejects with the socket's error event, so programs read its `error` property.
    if (isApiError(error)) Object.defineProperty(error, 'error', { value: error });
    rethrow(error);
  });
}
