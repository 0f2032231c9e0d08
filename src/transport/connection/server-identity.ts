import type { ConnectionOptions, PeerCertificate } from 'node:tls';

/**
 * Checks that a certificate is for a host. It replaces `tls.checkServerIdentity`, which on some releases of Node takes
 * an IPv6 address for a DNS name and finds no match (nodejs/node#64144). `X509Certificate.checkIP` is right on all
 * releases.
 */
export function checkIdentity(host: string, cert: PeerCertificate): Error | undefined {
  // Only an IPv6 address has a colon, and `isIPv6` takes 5 ms to compile its pattern.
  if (!host.includes(':')) return process.getBuiltinModule('node:tls').checkServerIdentity(host, cert);
  const { X509Certificate } = process.getBuiltinModule('node:crypto');
  if (new X509Certificate(cert.raw).checkIP(host.replace(/%.*/, '')) !== undefined) return undefined;
  const error = new Error(`the certificate is not for ${host}`);
  return Object.assign(error, { code: 'ERR_TLS_CERT_ALTNAME_INVALID', host, cert });
}

/**
 * The TLS option that installs `checkIdentity` on a connection that another library dials. It is empty unless the
 * server is named by an IPv6 address, so that other servers' TLS options stay plain data.
 */
export function identityOption(
  server: URL | string | undefined,
  serverName: string | undefined,
): Pick<ConnectionOptions, 'checkServerIdentity'> {
  const name = serverName || (server !== undefined && URL.canParse(String(server)) ? new URL(server).hostname : '');
  return name.includes(':') ? { checkServerIdentity: checkIdentity } : {};
}
