// The `Configuration` of an API class: its server, credentials, middleware and HTTP library.
import {
  type HttpLibrary,
  type HttpMethod,
  IsomorphicFetchHttpLibrary,
  RequestContext,
  type ResponseContext,
} from './http.js';
import { from, type Observable, of } from './observable.js';

/** Turns a path into a request for one server. */
export interface BaseServerConfiguration {
  makeRequestContext(endpoint: string, httpMethod: HttpMethod): RequestContext;
}

/** A server's URL, in which `{name}` stands for a variable. */
export class ServerConfiguration<T extends { [key: string]: string }> implements BaseServerConfiguration {
  constructor(
    private readonly url: string,
    private readonly variableConfiguration: T,
  ) {}

  setVariables(variableConfiguration: Partial<T>): void {
    Object.assign(this.variableConfiguration, variableConfiguration);
  }

  getConfiguration(): T {
    return this.variableConfiguration;
  }

  makeRequestContext(endpoint: string, httpMethod: HttpMethod): RequestContext {
    const url = this.url.replace(/\{(\w+)\}/g, (whole, name: string) => this.variableConfiguration[name] ?? whole);
    return new RequestContext(url + endpoint, httpMethod);
  }
}

/** The default server, which has no address. */
export const server1: ServerConfiguration<{}> = new ServerConfiguration('', {});
/** A list that holds only `server1`. */
export const servers: ServerConfiguration<{}>[] = [server1];

/** Puts credentials on a request. A `KubeConfig` is one. */
export interface SecurityAuthentication {
  getName(): string;
  applySecurityAuthentication(context: RequestContext): void | Promise<void>;
}

/** Gives a bearer token when asked. */
export interface TokenProvider {
  getToken(): Promise<string> | string;
}

/** Sends a fixed `Authorization` header. The key is the header's whole value, including the word `Bearer`. */
export class BearerTokenAuthentication implements SecurityAuthentication {
  readonly #apiKey: string;

  constructor(apiKey: string) {
    this.#apiKey = apiKey;
  }

  getName(): string {
    return 'BearerToken';
  }

  applySecurityAuthentication(context: RequestContext): void {
    context.setHeaderParam('authorization', this.#apiKey);
  }
}

/** The authentications that a `Configuration` applies to each request. */
export type AuthMethods = { default?: SecurityAuthentication; BearerToken?: SecurityAuthentication };
/** The credentials that `createConfiguration` takes. */
export type AuthMethodsConfiguration = { default?: SecurityAuthentication; BearerToken?: ApiKeyConfiguration };
/** The whole value of the `authorization` header. */
export type ApiKeyConfiguration = string;
/** A login for basic authentication. No operation uses one. */
export type HttpBasicConfiguration = { username: string; password: string };
/** A source of bearer tokens. No operation uses one. */
export type HttpBearerConfiguration = { tokenProvider: TokenProvider };
/** An OAuth 2 token. No operation uses one. */
export type OAuth2Configuration = { accessToken: string };
/** Kept so that imports compile. No operation signs requests. */
export type HttpSignatureConfiguration = unknown;

/** Makes the authentications for the given credentials. */
export function configureAuthMethods(config: AuthMethodsConfiguration | undefined): AuthMethods {
  const { BearerToken: key, ...rest } = config ?? {};
  return key ? { ...rest, BearerToken: new BearerTokenAuthentication(key) } : rest;
}

/** `Middleware` in the form that a `Configuration` holds. */
export interface ObservableMiddleware {
  pre(context: RequestContext): Observable<RequestContext>;
  post(context: ResponseContext): Observable<ResponseContext>;
}

/** Middleware whose steps give promises. */
export interface PromiseMiddleware {
  pre(context: RequestContext): Promise<RequestContext>;
  post(context: ResponseContext): Promise<ResponseContext>;
}

/** Sees each request before it is sent, and each response before it is read. */
export type Middleware = PromiseMiddleware;

/** Lets middleware that gives promises stand where observables are wanted. */
export class PromiseMiddlewareWrapper implements ObservableMiddleware {
  constructor(private readonly middleware: PromiseMiddleware) {}

  pre(context: RequestContext): Observable<RequestContext> {
    return from(Promise.resolve(this.middleware.pre(context)));
  }

  post(context: ResponseContext): Observable<ResponseContext> {
    return from(Promise.resolve(this.middleware.post(context)));
  }
}

/** The argument of an API class's constructor: a server, credentials, middleware and an HTTP library. */
export interface Configuration<M = ObservableMiddleware> {
  readonly baseServer: BaseServerConfiguration;
  readonly httpApi: HttpLibrary;
  readonly middleware: M[];
  readonly authMethods: AuthMethods;
}

/** The options of one call. Their middleware replaces the client's, unless `middlewareMergeStrategy` says otherwise. */
export type ConfigurationOptions<M = ObservableMiddleware> = Partial<Configuration<M>> & {
  middlewareMergeStrategy?: 'replace' | 'append' | 'prepend';
};
/** The second argument of an operation, with middleware that gives promises. */
export type PromiseConfigurationOptions = ConfigurationOptions<PromiseMiddleware>;

/** What `createConfiguration` takes. */
export interface ConfigurationParameters {
  baseServer?: BaseServerConfiguration;
  httpApi?: HttpLibrary;
  middleware?: ObservableMiddleware[];
  promiseMiddleware?: PromiseMiddleware[];
  authMethods?: AuthMethodsConfiguration;
}

/** Makes the `Configuration` for an API class without a `KubeConfig`. */
export function createConfiguration(conf: ConfigurationParameters = {}): Configuration {
  const wrapped = (conf.promiseMiddleware ?? []).map((each) => new PromiseMiddlewareWrapper(each));
  return {
    baseServer: conf.baseServer ?? server1,
    httpApi: conf.httpApi ?? new IsomorphicFetchHttpLibrary(),
    middleware: [...(conf.middleware ?? []), ...wrapped],
    authMethods: configureAuthMethods(conf.authMethods),
  };
}

/** Middleware that sets one header on each request. */
export function setHeaderMiddleware(key: string, value: string): ObservableMiddleware {
  return { pre: (request) => (request.setHeaderParam(key, value), of(request)), post: of };
}

/** The options of a call, with one more header. */
export function setHeaderOptions(key: string, value: string, opt: ConfigurationOptions = {}): ConfigurationOptions {
  return {
    middlewareMergeStrategy: 'append',
    ...opt,
    middleware: [...(opt.middleware ?? []), setHeaderMiddleware(key, value)],
  };
}
