// The requests that use only a KubeConfig and bypass any middleware: watches, logs, metrics and health checks.
import { messageOf, type Status } from '../../core/errors.js';
import { amended, type Security } from '../config/security.js';
import { withGlobalMock } from '../http/dispatcher-transport.js';
import { activeServerOf, type Prepared, type Requester } from '../http/requests.js';
import { parsedOr } from '../http/send.js';
import { ApiException, refusalOf } from './exceptions.js';
import { RequestContext, securityOf } from './http.js';
import { KubeConfig } from './kube-config.js';

/** The methods of `KubeConfig`, from before a test could replace one on the prototype. */
const OWN_METHODS = Object.getOwnPropertyDescriptors(KubeConfig.prototype);

export async function prepare(config: KubeConfig, path: string, query: object = {}): Promise<Prepared> {
  const context = new RequestContext(activeServerOf(config) + path, 'GET');
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null) context.setQueryParam(name, String(value));
  }
  const security = await securityFrom(config, context);
  const headers = { Accept: '*/*', ...security.headers };
  return [{ method: 'GET', url: context.getUrl(), headers }, withGlobalMock(security, headers)];
}

/**
 * Makes the requests of logs or of metrics, whose every failure is an `ApiException`. After a 500 it has the code of
 * the server's Status, and that Status as its body.
 */
export function requesterOf(config: KubeConfig, subject: 'log' | 'metrics'): Requester {
  const words = `Error occurred in ${subject} request`;
  return {
    prepare: (path, query) => prepare(config, path, query),
    refusal(reply) {
      const status = (reply.status === 500 ? parsedOr(reply.text, null) : null) as Status | null;
      if (status?.code === undefined || status.message === undefined) return refusalOf(reply, words);
      return new ApiException(status.code, status.message, status, reply.headers);
    },
    failure: (cause) => Object.assign(new ApiException(500, `${words}: ${messageOf(cause)}`, {}, {}), { cause }),
  };
}

/**
 * For these requests, @kubernetes/client-node 2 calls `applySecurityAuthentication`, and 1.x `applyToFetchOptions`,
 * which calls `applyToHTTPSOptions`. A program may replace any of them, as to put in a mock, so that one is called.
 */
async function securityFrom(config: KubeConfig, context: RequestContext): Promise<Security> {
  if (isReplaced(config, 'applySecurityAuthentication')) {
    await config.applySecurityAuthentication(context);
    return amended(securityOf(context), { headers: context.getHeaders() });
  }
  if (isReplaced(config, 'applyToFetchOptions')) {
    const { agent, headers = {} } = (await config.applyToFetchOptions({})) as { agent?: unknown; headers?: object };
    const entries = Symbol.iterator in headers ? (headers as Iterable<[string, unknown]>) : Object.entries(headers);
    return { agent, headers: Object.fromEntries(entries) };
  }
  const security: Security = {};
  await config.applyToHTTPSOptions(security);
  return security;
}

function isReplaced(config: KubeConfig, name: keyof KubeConfig): boolean {
  return name in config && config[name] !== OWN_METHODS[name]?.value;
}
