import type { Readable } from 'node:stream';

import { KeelsonError } from '../core/errors.js';
import type { Link } from './upgrade/link.js';

/** A server, the way to it, and how to trust it. */
export interface Endpoint {
  /** A path in it prefixes every request. */
  server: URL;
  /** PEM. By default the system's authorities. */
  ca?: Buffer | undefined;
  insecure?: boolean | undefined;
  /** The name to expect in the server's certificate, if not its host name. */
  serverName?: string | undefined;
  /** `http:`, `https:` or `socks5:`, with any user and password. */
  proxy?: URL | undefined;
}

/** PEM. */
export interface ClientCertificate {
  cert: Buffer;
  key: Buffer;
}

export function isSameCertificate(a: ClientCertificate | undefined, b: ClientCertificate | undefined): boolean {
  return a === b || (a !== undefined && b?.cert.equals(a.cert) === true);
}

export type Headers = Record<string, string | string[] | undefined>;

/** Gives the name in lower case. Node's own error for a bad header would print its value. */
export function checkedHeaderName(name: string, value: string): string {
  if (/^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[ -~]*$/.test(value)) return name.toLowerCase();
  throw new KeelsonError(
    `the header ${JSON.stringify(name)} must have a plain name, and one line of ASCII as its value`,
  );
}

/** As much as Go takes. Each warning is a header, so one reply can pass Node's own limits of 16 kB and 128 headers. */
export const MAX_HEADER_BYTES: number = 10 * 1024 * 1024;

/** One channel of a link, as SPDY opens it. */
export interface SpdyStream {
  channel: number;
  headers: Record<string, string>;
  /** The server only reads it. */
  isInput?: boolean;
}

/** Asks for a `Link`: a WebSocket, or given `streams`, SPDY. */
export interface Upgrade {
  protocol: string;
  streams?: readonly SpdyStream[];
}

export interface HttpRequest {
  method: string;
  /** From the root of the host, with its query, and already escaped. */
  path: string;
  headers: Headers;
  body: string | undefined;
  /** Aborting it ends the request, and the reading of its reply. */
  signal: AbortSignal;
  upgrade?: Upgrade | undefined;
}

/**
 * A request's headers with its `content-length`. Without that, Node's HTTP/1.1 does not frame the body of a DELETE, and
 * some gateways drop the body or refuse the request. As in Go, a POST, PUT or PATCH with no body has the length 0.
 */
export function headersWithLength({ method, headers, body }: HttpRequest): Headers {
  if (body === undefined && !['POST', 'PUT', 'PATCH'].includes(method)) return headers;
  return { ...headers, 'content-length': String(Buffer.byteLength(body ?? '')) };
}

export interface HttpResponse {
  status: number;
  /** By lower-case name. */
  headers: Headers;
  /** To be read to its end, or destroyed. */
  body: Readable;
  /** If an upgrade was granted. */
  link?: Link;
}

/** Carries requests over one version of HTTP. An idle connection never keeps the process alive. */
export interface ConnectionPool {
  send(request: HttpRequest): Promise<HttpResponse>;
  /** Takes no more requests, and closes each connection once its last one has ended. */
  drain(): void;
}
