import { AbortScope } from '../core/async/abort.js';
import { NetworkError } from '../core/errors.js';
import { VERSION } from '../core/version.js';
import { proxyFromEnvironment } from './connection/choose-proxy.js';
import type { Headers } from './contract.js';
import { Transport } from './transport.js';

/** The limit of Go's `http.Client`. */
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Body {
  chunks: AsyncIterable<Uint8Array>;
  /** The `Content-Length`, if the server sent one. */
  size: number | undefined;
}

/**
 * Downloads a URL and passes its body to `read`. Unlike `fetch`, and like Go, it honours the proxy variables and the
 * system's certificate authorities. A user and password in the URL are sent as basic authentication, but not after a
 * redirect to another origin. Errors never quote more of a URL than its origin.
 */
export async function fetchUrl<Result>(
  address: string,
  signal: AbortSignal | undefined,
  read: (body: Body) => Promise<Result>,
): Promise<Result> {
  const scope = new AbortScope(signal);
  try {
    let url = webAddress(address);
    const { origin } = url;
    const login = loginIn(url);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const server = new URL(url.origin);
      const transport = new Transport({ server, proxy: proxyFromEnvironment(server) }, scope.signal);
      const headers = { 'user-agent': `keelson/${VERSION}`, ...(url.origin === origin && login) };
      const request = {
        method: 'GET',
        path: url.pathname + url.search,
        headers,
        body: undefined,
        signal: scope.signal,
      };
      const response = await transport.send(request);
      const { location, 'content-length': length } = response.headers;
      if (response.status < 300) {
        return await read({ chunks: transport.readChunks(response, scope.signal), size: Number(length) || undefined });
      }
      response.body.on('error', () => {}).destroy();
      if (!REDIRECTS.includes(response.status) || typeof location !== 'string')
        throw new NetworkError(`the server answered with status ${response.status}`);
      url = webAddress(location, url);
    }
    throw new NetworkError(`the server redirected more than ${MAX_REDIRECTS} times`);
  } finally {
    scope.abort();
    scope.release();
  }
}

function webAddress(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (url !== null && /^https?:$/.test(url.protocol)) return url;
  throw new NetworkError(`${base === undefined ? 'it is' : 'the server redirected to what is'} no valid web address`);
}

function loginIn({ username, password }: URL): Headers {
  if (username === '' && password === '') return {};
  const { unescape } = process.getBuiltinModule('node:querystring');
  return { authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}` };
}
