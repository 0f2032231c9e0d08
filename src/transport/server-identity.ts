import { isIPv6 } from 'node:net';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';

/**
 * `tls.checkServerIdentity`, which on some releases of Node takes an IPv6 address for a name and finds no match
 * (nodejs/node#64144). `X509Certificate.checkIP` is right on all of them.
 */
export function checkIdentity(host: string, cert: PeerCertificate): Error | undefined {
  if (!isIPv6(host)) return checkServerIdentity(host, cert);
  const { X509Certificate } = process.getBuiltinModule('node:crypto');
  if (new X509Certificate(cert.raw).checkIP(host.replace(/%.*/, '')) !== undefined) return undefined;
  const error = new Error(`the certificate is not for ${host}`);
  return Object.assign(error, { code: 'ERR_TLS_CERT_ALTNAME_INVALID', host, cert });
}
