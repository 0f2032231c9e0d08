// @kubernetes/client-node 0.22 describes a request by the options of the `request` package, which authentications and
// interceptors may change.
/* oxlint-disable typescript/no-explicit-any */
import type { IncomingMessage } from 'node:http';

import { stringifyJson } from '../../core/json/stringify-json.js';
import { shareInstances } from '../across-formats.js';
import type { BaseKubeConfig } from '../config/kube-config.js';
import { amended, type Security } from '../config/security.js';
import { activeServerOf, type Prepared, type Requester } from '../http/requests.js';
import { asRequest } from '../http/rewording.js';
import { parsedOr, type Received, type Sending } from '../http/send.js';

/** The options of the `request` package. Any may be given, but only those listed here have an effect. */
export interface RequestOptions {
  uri?: any;
  url?: any;
  method?: string | undefined;
  qs?: any;
  useQuerystring?: boolean | undefined;
  headers?: { [name: string]: any } | undefined;
  body?: any;
  json?: any;
  auth?: any;
  timeout?: number | undefined;
  strictSSL?: boolean | undefined;
  rejectUnauthorized?: boolean | undefined;
  ca?: any;
  cert?: any;
  key?: any;
  proxy?: any;
  agent?: any;
  agentOptions?: any;
}

/** The server refused a request. `body` is its Status. */
export class HttpError extends Error {
  override readonly name: string = 'HttpError';

  static {
    shareInstances(this, 'HttpError');
  }

  constructor(
    public response: IncomingMessage,
    public body: any,
    public statusCode?: number | undefined,
  ) {
    super('HTTP request failed');
  }
}

export function preparedOf(options: RequestOptions): Prepared {
  const {
    uri,
    url = uri,
    method = 'GET',
    qs,
    body,
    auth,
    timeout,
    strictSSL,
    agentOptions,
  } = options as {
    [Name in keyof RequestOptions]: Name extends 'method' | 'uri' | 'url'
      ? string
      : Name extends 'timeout'
        ? number
        : unknown;
  };
  const {
    username,
    user = username,
    password,
    pass = password,
    bearer,
  } = (auth ?? {}) as Record<string, string | undefined>;
  const sending: Sending = {
    method,
    url: urlWith(url!, qs ?? {}, options.useQuerystring),
    headers: {
      ...(Boolean(options.json) && { accept: 'application/json' }),
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...options.headers,
      ...(bearer && { authorization: `Bearer ${bearer}` }),
    },
    body: body === undefined || typeof body === 'string' ? body : stringifyJson(body),
    signal: timeout ? AbortSignal.timeout(timeout) : undefined,
    rewording: asRequest,
  };
  const changes = { ...(agentOptions as Security), auth: user && `${user}:${pass ?? ''}` };
  return [sending, amended(options, { ...changes, ...(strictSSL === false && { rejectUnauthorized: false }) })];
}

/**
 * Adds a query as the `request` package does, which escapes all but the unreserved characters of RFC 3986. With
 * `useQuerystring`, a parameter that has no value is sent empty.
 */
function urlWith(url: string, query: object, useQuerystring = false): string {
  const parsed = new URL(url);
  for (const [name, values] of Object.entries(query)) {
    if (values !== undefined) parsed.searchParams.delete(name);
    for (const value of [values ?? (useQuerystring ? '' : [])].flat())
      parsed.searchParams.append(name, value as string);
  }
  parsed.search = parsed.searchParams.toString().replaceAll('+', '%20').replaceAll('*', '%2A').replaceAll('%7E', '~');
  return parsed.href;
}

/** Makes the requests of logs and metrics. */
export function requesterOf(config: BaseKubeConfig & { applyToRequest(options: object): Promise<void> }): Requester {
  return {
    async prepare(path, qs) {
      const options = { method: 'GET', uri: activeServerOf(config) + path, qs };
      await config.applyToRequest(options);
      return preparedOf(options);
    },
    refusal: refusalOf,
  };
}

/**
 * Builds the `response` of a result or an error. Its `request` has no headers, since programs log it and they hold
 * credentials.
 */
export function responseOf({ status, headers }: Received, body: unknown, sending?: Sending): IncomingMessage {
  const { IncomingMessage, STATUS_CODES } = process.getBuiltinModule('node:http');
  const uri = sending && new URL(sending.url);
  const fields = {
    statusCode: status,
    statusMessage: STATUS_CODES[status],
    headers,
    body,
    request: { method: sending?.method, uri, href: uri?.href },
  };
  return Object.assign(new IncomingMessage(null as never), fields, { complete: true, toJSON: () => fields });
}

export function refusalOf(reply: Received, sending?: Sending): HttpError {
  const body = parsedOr(reply.text, reply.text);
  return new HttpError(responseOf(reply, body, sending), body, reply.status);
}
