import { AbortScope } from '../core/async/abort.js';
import { isManifestError, messageOf, NetworkError } from '../core/errors.js';
import { readInputStream } from './read-file.js';

const TIMEOUT_MS = 120_000;

/** Fetches a file. Its errors do not repeat the URL, which may hold a credential. */
export async function download(address: string, signal: AbortSignal | undefined): Promise<Uint8Array> {
  const { fetchUrl } = await import('../transport/fetch-url.js');
  const scope = new AbortScope(signal);
  scope.abortAfter(TIMEOUT_MS, () => new Error(`no answer in ${TIMEOUT_MS / 1000} s`));
  try {
    return await fetchUrl(address, scope.signal, ({ chunks }) => readInputStream(chunks, 'its reply'));
  } catch (error) {
    signal?.throwIfAborted();
    // `readInputStream` reports a broken connection as a `ManifestError`, so unwrap that.
    throw new NetworkError(messageOf(isManifestError(error) ? (error.cause ?? error) : error));
  } finally {
    scope.release();
  }
}
