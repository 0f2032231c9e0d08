import { codeOf, messageOf, NetworkError } from '../core/errors.js';
import type { Endpoint } from './contract.js';
import { ProxyFailure } from './failures.js';

const UNKNOWN_SIGNER = /SELF_SIGNED|UNABLE_TO_VERIFY|UNABLE_TO_GET_ISSUER|CERT_SIGNATURE/;

/** Says in one line what went wrong with a connection, and with which server or proxy. */
export function networkError({ server, proxy, ca }: Endpoint, error: unknown): NetworkError {
  const isProxy = error instanceof ProxyFailure;
  const cause = isProxy ? error.cause : error;
  const peer = isProxy ? `the proxy ${proxy!.protocol}//${proxy!.host} for ${server.origin}` : server.origin;
  return new NetworkError(describe(cause, peer, ca !== undefined), { cause });
}

function describe(cause: unknown, peer: string, hasAuthority: boolean): string {
  const code = String(codeOf(cause));
  // A host with several addresses fails with an AggregateError, which has a code and no message.
  const detail = messageOf(cause) || code;
  const untrusted = `the certificate of ${peer} is not trusted`;
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    const { host, cert } = cause as { host: string; cert: { subjectaltname?: string } };
    const names = cert.subjectaltname?.replace(/DNS:|IP Address:/g, '') ?? 'no name';
    return `${untrusted}: it is for ${names}, and not for ${host}; tls-server-name sets the name to expect`;
  }
  if (UNKNOWN_SIGNER.test(code)) {
    return hasAuthority
      ? `${untrusted}: the configured certificate-authority did not sign it`
      : `${untrusted}: no authority that this machine trusts signed it, and no certificate-authority is configured`;
  }
  if (/ALERT.*(?:CERT|UNKNOWN_CA)/.test(code)) return `${peer} needs a client certificate that it trusts (${code})`;
  if (code.includes('CERT')) return `${untrusted}: ${detail}`;
  if (code === 'ECONNREFUSED') return `cannot reach ${peer}: connection refused`;
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return `cannot reach ${peer}: its name does not resolve`;
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') return `cannot reach ${peer}: it does not speak TLS`;
  return `the connection to ${peer} failed: ${detail}`;
}
