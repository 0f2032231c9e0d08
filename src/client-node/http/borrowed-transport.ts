import { type Agent, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import type { Readable } from 'node:stream';

import { identityOption } from '../../transport/connection/server-identity.js';
import {
  type ClientCertificate,
  type Endpoint,
  type Headers,
  headersWithLength,
  type HttpRequest,
  type HttpResponse,
  MAX_HEADER_BYTES,
} from '../../transport/contract.js';
import { networkError } from '../../transport/network-error.js';
import { Transport } from '../../transport/transport.js';
import type { Security } from '../config/security.js';

/** The part of undici's `Dispatcher` that is used here. */
interface Dispatcher {
  request(options: object): Promise<{ statusCode: number; headers: Headers; body: Readable }>;
}

/** A transport that sends through an `http.Agent` or an undici dispatcher that the program has supplied. */
export class BorrowedTransport extends Transport {
  readonly #endpoint: Endpoint;
  readonly #security: Security;

  constructor(endpoint: Endpoint, closed: AbortSignal, security: Security) {
    super(endpoint, closed);
    this.#endpoint = endpoint;
    this.#security = security;
  }

  override async send(request: HttpRequest, certificate?: ClientCertificate): Promise<HttpResponse> {
    const { method, path, body, signal } = request;
    const headers = headersWithLength(request);
    const { server, ca, insecure, serverName } = this.#endpoint;
    const { agent, dispatcher } = this.#security as { agent: Agent; dispatcher?: Dispatcher };
    try {
      if (dispatcher !== undefined) {
        const reply = await dispatcher.request({ origin: server.origin, method, path, headers, body, signal });
        return { status: reply.statusCode, headers: reply.headers, body: reply.body };
      }
      const tls = {
        ca,
        ...certificate,
        ...(insecure && { rejectUnauthorized: false }),
        ...(serverName && { servername: serverName }),
        ...identityOption(server, serverName),
      };
      return await new Promise((resolve, reject) => {
        const start = server.protocol === 'https:' ? secureRequest : plainRequest;
        const options = { method, path, headers, signal, agent, maxHeaderSize: MAX_HEADER_BYTES, ...tls };
        const asking = start(server.origin, options);
        asking.once('response', (reply) => resolve({ status: reply.statusCode!, headers: reply.headers, body: reply }));
        asking.on('error', reject).end(body);
      });
    } catch (error) {
      throw signal.aborted ? signal.reason : networkError(this.#endpoint, error);
    }
  }
}
