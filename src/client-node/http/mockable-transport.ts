import type { ClientCertificate, Endpoint, HttpRequest, HttpResponse } from '../../transport/contract.js';
import { networkError } from '../../transport/network-error.js';
import { Transport } from '../../transport/transport.js';

const NEVER = new AbortController().signal;

/** The transport of one request, which goes by a way that a program's tests can intercept. */
export abstract class MockableTransport extends Transport {
  /** Whether a mock took the last attempt. A mock expects each request once, so that request is not retried. */
  isMocked = false;

  constructor(protected readonly endpoint: Endpoint) {
    super(endpoint, NEVER);
  }

  override async send(request: HttpRequest, certificate?: ClientCertificate): Promise<HttpResponse> {
    try {
      request.signal.throwIfAborted();
      return await this.sendOnce(request, certificate);
    } catch (error) {
      throw request.signal.aborted ? request.signal.reason : networkError(this.endpoint, error);
    }
  }

  protected abstract sendOnce(request: HttpRequest, certificate: ClientCertificate | undefined): Promise<HttpResponse>;
}
