import { AbortScope } from '../core/abort.js';
import { messageOf, NetworkError } from '../core/errors.js';
import { readInputStream } from './read-file.js';

const TIMEOUT_MS = 120_000;

/** Fetches a file. Its errors do not repeat the URL, which may hold a credential. */
export async function download(address: string, signal: AbortSignal | undefined): Promise<Uint8Array> {
  const scope = new AbortScope(signal);
  scope.abortAfter(TIMEOUT_MS, () => new Error(`no answer in ${TIMEOUT_MS / 1000} s`));
  try {
    // `fetch` refuses a URL with a user in it, which Go sends as basic authentication.
    const url = new URL(address);
    const user = decodeURIComponent(`${url.username}:${url.password}`);
    const headers: Record<string, string> =
      user === ':' ? {} : { authorization: `Basic ${Buffer.from(user).toString('base64')}` };
    url.username = url.password = '';
    const response = await fetch(url, { headers, signal: scope.signal });
    if (!response.ok) throw new Error(`the server answered with status ${response.status}`);
    return await readInputStream((response.body ?? []) as AsyncIterable<Uint8Array>, 'its reply');
  } catch (error) {
    signal?.throwIfAborted();
    const problem = messageOf((error as Error).cause ?? error);
    throw new NetworkError(problem === 'terminated' ? 'the connection closed in the middle of the file' : problem);
  } finally {
    scope.abort();
    scope.release();
  }
}
