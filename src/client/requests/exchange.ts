import type { ClusterAccess } from '../../config/access.js';
import type { Credentials } from '../../config/credentials/credentials.js';
import { NetworkError } from '../../core/errors.js';
import { maskAuthorization } from '../../core/redaction.js';
import { type Headers, type HttpRequest, type HttpResponse, isSameCertificate } from '../../transport/contract.js';
import { withRetries } from '../../transport/retry.js';
import type { Transport } from '../../transport/transport.js';
import { observed, type RequestHook } from './request-hook.js';
import type { WriteGate } from './write-gate.js';

const MAX_REDIRECTS = 10;

/** What one client's exchanges have in common. */
export interface ExchangeContext {
  access: ClusterAccess;
  transport: Transport;
  onRequest: RequestHook | undefined;
  writeGate?: WriteGate;
}

export interface Outgoing extends HttpRequest {
  /** By `performance.now()`. */
  deadline: number;
  /** Leaves the body of a successful reply unread. */
  isStream: boolean;
}

export interface Incoming extends HttpResponse {
  /** The whole body, unless it is a stream's. */
  text: string | undefined;
  credentials: Credentials;
}

/** Gets a request its final reply: past throttling, broken connections, expired credentials and redirects. */
export async function exchange(context: ExchangeContext, first: Outgoing): Promise<Incoming> {
  const { endpoint, credentials: source } = context.access;
  let request = first;
  for (let redirects = 0, isRenewed = false; ;) {
    const reply = await withRetries(() => attempt(context, request), request);
    if (reply.status === 401 && !isRenewed) {
      // The server has done nothing, so a write may be repeated too.
      isRenewed = true;
      source.refused(reply.credentials);
      const { authorization, certificate } = await source.current(request.signal);
      const isSame = authorization === reply.credentials.authorization;
      if (!isSame || !isSameCertificate(certificate, reply.credentials.certificate)) continue;
    }
    const path = redirectedPath(endpoint.server.origin, request, reply);
    if (path === undefined) return reply;
    if (++redirects > MAX_REDIRECTS) throw new NetworkError(`${endpoint.server.origin} redirects without end`);
    request = { ...request, path };
  }
}

async function attempt(
  { access, transport, onRequest, writeGate }: ExchangeContext,
  request: Outgoing,
): Promise<Incoming> {
  const credentials = await access.credentials.current(request.signal);
  if (writeGate !== undefined && request.method !== 'GET') await writeGate();
  const { authorization, certificate } = credentials;
  const headers: Headers = authorization === undefined ? { ...request.headers } : { ...request.headers, authorization };
  const send = async (): Promise<Incoming> => {
    const response = await transport.send({ ...request, headers }, certificate);
    const isLeftOpen = request.upgrade ? response.link !== undefined : request.isStream && response.status < 300;
    return {
      ...response,
      text: isLeftOpen ? undefined : await transport.readText(response, request.signal),
      credentials,
    };
  };
  if (onRequest === undefined) return send();
  const sent = {
    method: request.method,
    url: access.endpoint.server.origin + request.path,
    headers,
    body: request.body,
  };
  return observed(onRequest, { sent, mask: (text) => maskAuthorization(text, authorization) }, send);
}

/** Credentials stay with their server. A write follows only the redirects that ask for the same method. */
function redirectedPath(origin: string, { method, path }: Outgoing, { status, headers }: Incoming): string | undefined {
  const { location } = headers;
  if (![301, 302, 303, 307, 308].includes(status) || typeof location !== 'string') return undefined;
  const target = URL.parse(location, origin + path);
  if (target?.origin !== origin) {
    throw new NetworkError(
      `${origin} redirects to ${target?.origin ?? 'nowhere'}, and credentials go to no other host`,
    );
  }
  return method === 'GET' || method === 'HEAD' || status >= 307 ? target.pathname + target.search : undefined;
}
