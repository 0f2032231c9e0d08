import type { ClusterAccess } from '../config/access.js';
import { AbortScope } from '../core/abort.js';
import { KeelsonError, NetworkError, oneLine, TimeoutError } from '../core/errors.js';
import { parseServerJson } from '../core/parse-json.js';
import { stringifyJson } from '../core/stringify-json.js';
import { toJson } from '../core/to-json.js';
import { VERSION } from '../core/version.js';
import type { Headers, HttpResponse } from '../transport/contract.js';
import { Transport } from '../transport/transport.js';
import { apiErrorOf } from './api-error.js';
import { secretMasker } from './mask-secrets.js';
import type { CallOptions, ClientOptions, RawRequest } from './options.js';

const DEFAULT_TIMEOUT_MS = 90_000;
const SECRETS_PATH = /^\/api\/v1\/(?:namespaces\/[^/]+\/)?secrets(?:[/?]|$)/;
/** Node joins repeated headers with commas, so only the quoting tells where one warning ends. */
const WARNING = /299 \S+ "([^"\\]*(?:\\.[^"\\]*)*)"/g;

/** Turns requests into replies or errors: credentials, deadlines, JSON, warnings and refusals. */
export class Requester {
  readonly #access: ClusterAccess;
  readonly #options: ClientOptions;
  readonly #transport: Transport;
  readonly #closing = new AbortController();
  readonly closed: AbortSignal = this.#closing.signal;
  readonly server: string;

  constructor(access: ClusterAccess, options: ClientOptions) {
    this.#access = access;
    this.#options = options;
    this.#transport = new Transport(access.endpoint);
    this.server = access.endpoint.server.href.replace(/\/$/, '');
  }

  async request<Reply>(request: RawRequest): Promise<Reply> {
    const scope = this.scopeOf(request, `${request.method ?? 'GET'} ${request.path}`);
    try {
      const response = await this.#send(request, scope.signal, { 'accept-encoding': 'gzip' });
      const text = await this.#transport.readText(response, scope.signal);
      return (String(response.headers['content-type']).includes('json') ? this.#parse(text) : text) as Reply;
    } finally {
      scope.release();
    }
  }

  /** For a path of the Kubernetes API, where anything but a JSON object means that something else answered. */
  async requestObject<Reply extends object>(request: RawRequest): Promise<Reply> {
    const reply = await this.request<Reply | string | null>(request);
    if (typeof reply === 'object' && reply !== null) return reply;
    throw new NetworkError(`${this.server} did not answer ${request.path} with JSON; is it a Kubernetes API server?`);
  }

  async *stream(request: RawRequest): AsyncGenerator<Uint8Array, void> {
    const scope = this.scopeOf(request, `${request.method ?? 'GET'} ${request.path}`);
    try {
      const response = await this.#send(request, scope.signal, {});
      scope.clearDeadline();
      yield* this.#transport.readChunks(response, scope.signal);
      scope.signal.throwIfAborted();
    } finally {
      scope.release();
    }
  }

  close(): void {
    this.#closing.abort(new KeelsonError('the client is closed'));
    this.#transport.close();
  }

  /** A signal for one caller, with its deadline. It must be released. */
  scopeOf({ signal, timeoutMs }: CallOptions, awaited: string): AbortScope {
    const ms = timeoutMs ?? this.#options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const scope = new AbortScope(signal, this.closed);
    scope.abortAfter(ms, () => new TimeoutError(`${this.server} did not answer ${awaited} in ${ms} ms`));
    return scope;
  }

  async #send(request: RawRequest, signal: AbortSignal, extraHeaders: Headers): Promise<HttpResponse> {
    signal.throwIfAborted();
    const token = this.#access.token?.();
    const headers: Headers = {
      ...this.#access.headers,
      ...extraHeaders,
      accept: request.accept ?? 'application/json',
      // The server takes the default field manager from this.
      'user-agent': `keelson/${VERSION}`,
    };
    if (token !== undefined) headers['authorization'] = `Bearer ${token}`;
    if (request.body !== undefined) headers['content-type'] = request.contentType ?? 'application/json';

    const method = request.method ?? 'GET';
    const response = await this.#transport.send({
      method,
      path: pathOf(request),
      headers,
      body: bodyOf(request),
      signal,
    });
    let maskSecret: ((text: string) => string) | undefined;
    const mask = (text: string): string => {
      const safe = token === undefined ? text : text.replaceAll(`Bearer ${token}`, 'Bearer ***');
      return SECRETS_PATH.test(request.path) ? (maskSecret ??= secretMasker(toJson(request.body ?? null)))(safe) : safe;
    };
    try {
      for (const warning of warningsIn(response)) this.#options.onWarning?.(oneLine(mask(warning)));
    } catch (error) {
      response.body.destroy();
      throw error;
    }
    if (response.status < 300) return response;
    const text = await this.#transport.readText(response, signal);
    throw apiErrorOf({ code: response.status, text, server: this.server, mask });
  }

  #parse(text: string): unknown {
    try {
      return parseServerJson(text);
    } catch (cause) {
      throw new NetworkError(`the reply from ${this.server} is cut short, or is not JSON`, { cause });
    }
  }
}

/** Node decodes a header as Latin-1, and the server wrote UTF-8. */
function warningsIn({ headers }: HttpResponse): string[] {
  const matches = String(headers['warning'] ?? '').matchAll(WARNING);
  return Array.from(matches, ([, quoted]) => Buffer.from(quoted!.replace(/\\(.)/g, '$1'), 'latin1').toString());
}

function pathOf({ path, query = {} }: RawRequest): string {
  if (!/^\/[!-~]*$/.test(path)) throw new KeelsonError(`${JSON.stringify(path)} is not an escaped path from the root`);
  const parameters = Object.entries(query)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${encodeURIComponent(name)}=${encodeURIComponent(String(value).toWellFormed())}`);
  return parameters.length === 0 ? path : `${path}${path.includes('?') ? '&' : '?'}${parameters.join('&')}`;
}

function bodyOf({ body, contentType }: RawRequest): string | undefined {
  if (body === undefined) return undefined;
  const json = stringifyJson(body);
  if (contentType?.endsWith('yaml') !== true) return json;
  // The server reads this JSON with its YAML parser, which refuses these characters or takes them for line breaks.
  return json.replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, (char) => {
    return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}
