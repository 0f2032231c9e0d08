// @kubernetes/client-node 0.22 describes a request by the options of the `request` package, which authentications and
// interceptors may change.
/* oxlint-disable typescript/no-explicit-any */
import type { IncomingMessage } from 'node:http';

import { stringifyJson } from '../../core/json/stringify-json.js';
import { amended, type Security } from '../config/security.js';
import type { Prepared } from '../http/requests.js';
import { parsedOr, type Received, type Sending, urlOf } from '../http/send.js';

/** The options of the `request` package. Any may be given, but only those listed here have an effect. */
export interface RequestOptions {
  uri?: any;
  url?: any;
  method?: string | undefined;
  qs?: any;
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
    url: url!,
    query: qs as Sending['query'],
    headers: {
      accept: 'application/json',
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...options.headers,
      ...(bearer && { authorization: `Bearer ${bearer}` }),
    },
    body: body === undefined || typeof body === 'string' ? body : stringifyJson(body),
    signal: timeout ? AbortSignal.timeout(timeout) : undefined,
  };
  const changes = { ...(agentOptions as Security), auth: user && `${user}:${pass ?? ''}` };
  return [sending, amended(options, { ...changes, ...(strictSSL === false && { rejectUnauthorized: false }) })];
}

/**
 * Builds the `response` of a result or an error. Its `request` has no headers, since programs log it and they hold
 * credentials.
 */
export function responseOf({ status, headers }: Received, body: unknown, sending?: Sending): IncomingMessage {
  const { IncomingMessage, STATUS_CODES } = process.getBuiltinModule('node:http');
  const uri = sending && urlOf(sending);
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
