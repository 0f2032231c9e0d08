// Requests and replies, as middleware sees them.
/* oxlint-disable typescript/no-explicit-any */
import { KeelsonError } from '../../core/errors.js';
import { sharedWeakMap } from '../across-formats.js';
import { amended, type Security } from '../config/security.js';
import { withGlobalMock } from '../http/dispatcher-transport.js';
import { send } from '../http/send.js';
import { from, type Observable } from './observable.js';

type Headers = Record<string, string>;

/** The methods that a `RequestContext` can have. */
export const HttpMethod = {
  GET: 'GET',
  HEAD: 'HEAD',
  POST: 'POST',
  PUT: 'PUT',
  DELETE: 'DELETE',
  CONNECT: 'CONNECT',
  OPTIONS: 'OPTIONS',
  TRACE: 'TRACE',
  PATCH: 'PATCH',
} as const;
export type HttpMethod = keyof typeof HttpMethod;
/** A file's bytes, with its name. */
export type HttpFile = { data: Buffer; name: string };
/** The body of a `RequestContext`, as it is sent. */
export type RequestBody = undefined | string | URLSearchParams;

/** An error of an `HttpLibrary`. The server's refusals are `ApiException`s. */
export class HttpException extends Error {}

/** The TLS and proxy settings that a KubeConfig has applied to each request. */
export const securities: WeakMap<RequestContext, Security> = sharedWeakMap('securities');

/** A request that is yet to be sent. */
export class RequestContext {
  private url: URL;
  private readonly httpMethod: HttpMethod;
  private readonly headers: Headers = {};
  private body: RequestBody;
  private signal: AbortSignal | undefined;
  private dispatcher: unknown;
  private agent: unknown;

  constructor(url: string, httpMethod: HttpMethod) {
    this.url = new URL(url);
    this.httpMethod = httpMethod;
  }

  getUrl(): string {
    return this.url.href;
  }

  setUrl(url: string): void {
    this.url = new URL(url);
  }

  getHttpMethod(): HttpMethod {
    return this.httpMethod;
  }

  setQueryParam(name: string, value: string): void {
    this.url.searchParams.set(name, value);
  }

  appendQueryParam(name: string, value: string): void {
    this.url.searchParams.append(name, value);
  }

  getHeaders(): Headers {
    return this.headers;
  }

  /** Sets a header, replacing any whose name differs only in case. */
  setHeaderParam(key: string, value: string): void {
    for (const name of Object.keys(this.headers))
      if (name.toLowerCase() === key.toLowerCase()) delete this.headers[name];
    this.headers[key] = value;
  }

  addCookie(name: string, value: string): void {
    this.headers['Cookie'] = `${this.headers['Cookie'] ?? ''}${name}=${value}; `;
  }

  getBody(): RequestBody {
    return this.body;
  }

  setBody(body: RequestBody): void {
    this.body = body;
  }

  getSignal(): AbortSignal | undefined {
    return this.signal;
  }

  setSignal(signal: AbortSignal): void {
    this.signal = signal;
  }

  /** Returns only what the program has set. A KubeConfig sets none. */
  getDispatcher(): any {
    return this.dispatcher;
  }

  /** Sends the request through an undici dispatcher, which then uses its own TLS settings and client certificate. */
  setDispatcher(dispatcher: any): void {
    this.dispatcher = dispatcher as unknown;
  }

  /** Returns only what the program has set. A KubeConfig sets none. */
  getAgent(): any {
    return this.agent;
  }

  /** Has an `http.Agent` make the connection. */
  setAgent(agent: any): void {
    this.agent = agent as unknown;
  }
}

/** The body of a `ResponseContext`. */
export interface ResponseBody {
  text(): Promise<string>;
  binary(): Promise<Buffer>;
  stream?(): ReadableStream<Uint8Array> | null;
}

/** A body that may be read any number of times. */
export class SelfDecodingBody implements ResponseBody {
  private readonly dataSource: Promise<Buffer>;

  constructor(dataSource: Promise<Buffer>) {
    this.dataSource = dataSource;
  }

  binary(): Promise<Buffer> {
    return this.dataSource;
  }

  async text(): Promise<string> {
    return (await this.dataSource).toString();
  }

  stream(): ReadableStream<Uint8Array> | null {
    return streamOf(this);
  }
}

function streamOf(body: ResponseBody): ReadableStream<Uint8Array> {
  return new ReadableStream({ start: async (stream) => (stream.enqueue(await body.binary()), stream.close()) });
}

/** A reply that is yet to be decoded. */
export class ResponseContext {
  declare body: Required<ResponseBody>;

  constructor(
    public httpStatusCode: number,
    public headers: Headers,
    body: ResponseBody,
  ) {
    this.body = body as Required<ResponseBody>;
  }

  /** The parameters of a header, with its main value under the empty name. */
  getParsedHeader(headerName: string): Headers {
    const parts = this.headers[headerName]?.split(';') ?? [];
    return Object.fromEntries(
      parts.map((part) => {
        const [, name = '', value = ''] = /^(?:([^=]*)=)?(.*)$/s.exec(part.trim())!;
        return [name.toLowerCase(), value.replace(/^"(.*)"$/s, '$1')];
      }),
    );
  }

  async getBodyAsFile(): Promise<HttpFile> {
    return { data: await this.body.binary(), name: this.getParsedHeader('content-disposition')['filename'] ?? '' };
  }

  getBodyAsAny(): Promise<string | Buffer | undefined> {
    return this.body.text();
  }
}

/** A reply with its result. */
export class HttpInfo<T> extends ResponseContext {
  constructor(
    httpStatusCode: number,
    headers: Headers,
    body: ResponseBody,
    public data: T,
  ) {
    super(httpStatusCode, headers, body);
  }
}

/** Sends requests, in place of keelson's own connections. */
export interface HttpLibrary {
  send(request: RequestContext): Observable<ResponseContext>;
}

/** An `HttpLibrary` that gives promises, for `wrapHttpLibrary`. */
export interface PromiseHttpLibrary {
  send(request: RequestContext): Promise<ResponseContext>;
}

/** Lets a sender that gives promises be a configuration's `httpApi`. */
export function wrapHttpLibrary(promiseHttpLibrary: PromiseHttpLibrary): HttpLibrary {
  return { send: (request) => from(promiseHttpLibrary.send(request)) };
}

/** Sends requests over keelson's connections. */
export class IsomorphicFetchHttpLibrary implements HttpLibrary {
  send(request: RequestContext): Observable<ResponseContext> {
    return from(sendContext(request));
  }
}

/** The settings that a request has from its KubeConfig, with the agent or the dispatcher that it was given. */
export function securityOf(request: RequestContext): Security {
  const carriers = { agent: request.getAgent() as unknown, dispatcher: request.getDispatcher() as unknown };
  return amended(securities.get(request) ?? {}, carriers);
}

async function sendContext(request: RequestContext): Promise<ResponseContext> {
  const body: unknown = request.getBody();
  if (body !== undefined && typeof body !== 'string' && !(body instanceof URLSearchParams)) {
    throw new KeelsonError("a request's body must be text");
  }
  const { status, headers, text } = await send(
    {
      method: request.getHttpMethod(),
      url: request.getUrl(),
      headers: request.getHeaders(),
      body: body?.toString(),
      signal: request.getSignal(),
    },
    withGlobalMock(securityOf(request), request.getHeaders()),
  );
  const content: ResponseBody = {
    text: () => Promise.resolve(text),
    binary: () => Promise.resolve(Buffer.from(text)),
    stream: () => streamOf(content),
  };
  return new ResponseContext(status, headers, content);
}
