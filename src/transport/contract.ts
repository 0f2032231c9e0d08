import type { Readable } from 'node:stream';

/** A server, and how to trust it and be known to it at the TLS level. */
export interface Endpoint {
  /** A path in it prefixes every request. */
  server: URL;
  /** PEM. By default the system's authorities. */
  ca?: Buffer | undefined;
  insecure?: boolean | undefined;
  /** The name to expect in the server's certificate, if not its host name. */
  serverName?: string | undefined;
  clientCertificate?: { cert: Buffer; key: Buffer } | undefined;
}

export type Headers = Record<string, string | string[] | undefined>;

export interface HttpRequest {
  method: string;
  /** With its query, and already escaped. */
  path: string;
  headers: Headers;
  body: string | undefined;
  /** Aborting it ends the request, and the reading of its reply. */
  signal: AbortSignal;
}

export interface HttpResponse {
  status: number;
  /** By lower-case name. */
  headers: Headers;
  /** To be read to its end, or destroyed. */
  body: Readable;
}

/** Carries requests over one version of HTTP. An idle connection never keeps the process alive. */
export interface Carrier {
  send(request: HttpRequest): Promise<HttpResponse>;
  close(): void;
}
