// The calling style of 0.22: positional arguments in, and `{ response, body }` out.
import type { IncomingMessage } from 'node:http';

import { KeelsonError } from '../../core/errors.js';
import { parseReply } from '../long-integers.js';
import { type Call, callOf, defineMethods, type OperationRow, resultOf } from '../operations.js';
import { isSuccess } from '../requests.js';
import { send } from '../send.js';
import { ApiKeyAuth, type Authentication, type Interceptor, VoidAuth } from './authentication.js';
import { catalog } from './generated/catalog.js';
import { preparedOf, refusalOf, type RequestOptions, responseOf } from './request-options.js';

export interface Options {
  headers: { [name: string]: string };
}

export type Reply<Body> = Promise<{ response: IncomingMessage; body: Body }>;

export interface ApiClass<Methods> {
  new (basePath?: string): Methods;
  prototype: Methods;
}

export const API_KEYS = { BearerToken: 0, 0: 'BearerToken' } as const;

/** What every API class has. */
export class Api {
  basePath: string;
  // oxlint-disable-next-line typescript/no-explicit-any
  defaultHeaders: any = {};
  useQuerystring = false;
  protected authentications: { default: Authentication; BearerToken: ApiKeyAuth } = {
    default: new VoidAuth(),
    BearerToken: new ApiKeyAuth('header', 'authorization'),
  };
  protected interceptors: Interceptor[] = [];

  constructor(basePath?: string) {
    this.basePath = basePath || 'http://localhost';
  }

  setDefaultAuthentication(auth: Authentication): void {
    this.authentications.default = auth;
  }

  /** The value is that of the whole header, with the word `Bearer`. */
  setApiKey(_key: 0, value: string): void {
    this.authentications.BearerToken.apiKey = value;
  }

  addInterceptor(interceptor: Interceptor): void {
    this.interceptors.push(interceptor);
  }

  protected async perform(call: Call, options: Options | undefined): Reply<unknown> {
    const { method, path, query: qs, contentType } = call;
    const headers = {
      ...(contentType && { 'content-type': contentType }),
      ...(this.defaultHeaders as object),
      ...options?.headers,
    };
    const request: RequestOptions = { method, uri: this.basePath + path, qs, headers, json: true, body: call.body };
    const { BearerToken, default: usual } = this.authentications;
    if (BearerToken.apiKey) BearerToken.applyToRequest(request);
    await usual.applyToRequest(request);
    // An interceptor expects the body as data.
    if (this.interceptors.length > 0 && /^[[{]/.test(call.body ?? '')) request.body = parseReply(call.body!);
    for (const interceptor of this.interceptors) await interceptor(request);

    const [sending, security] = preparedOf(request);
    const reply = await send(sending, security);
    if (!isSuccess(reply)) throw refusalOf(reply, sending);
    const body =
      reply.text === '' ? undefined : resultOf(catalog, call.result, reply.text, reply.headers['content-type']);
    return { response: responseOf(reply, body, sending), body };
  }
}

export function defineApi<Methods>(api: string, rows: Record<string, OperationRow>): ApiClass<Methods> {
  const Class = { [api]: class extends Api {} }[api]!;
  defineMethods(Class.prototype, rows, (name, operation) => ({
    async [name](this: Api, ...args: unknown[]): Reply<unknown> {
      const { parameters } = operation();
      const values = Object.fromEntries(parameters.map((parameter, index) => [parameter.name, args[index]]));
      const missing = (field: string): Error =>
        new KeelsonError(`Required parameter ${field} was null or undefined when calling ${name}.`);
      return this['perform'](
        callOf(catalog, operation(), values, missing),
        args[parameters.length] as Options | undefined,
      );
    },
  }));
  return Class as unknown as ApiClass<Methods>;
}
