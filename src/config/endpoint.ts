import { parseProxy, proxyFromEnvironment } from '../transport/connection/choose-proxy.js';
import type { Endpoint } from '../transport/contract.js';
import type { Entry } from './kubeconfig/entry.js';

/** Reads and validates the server's URL, the TLS settings and the proxy of a kubeconfig's cluster. */
export function endpointOf(cluster: Entry, user: Entry): Endpoint {
  const ca = caBundleOf(cluster, 'certificate-authority');
  const insecure = cluster.flag('insecure-skip-tls-verify');
  if (ca !== undefined && insecure) cluster.fail('it has both a certificate-authority and insecure-skip-tls-verify');

  const address = cluster.text('server') ?? cluster.fail('it has no server');
  // kubectl accepts a host and port with no scheme, and then uses HTTPS if any TLS setting is present.
  const hasTls = ca !== undefined || insecure || user.has('client-certificate') || user.has('client-certificate-data');
  const server = URL.parse(address.includes('://') ? address : `${hasTls ? 'https' : 'http'}://${address}`);
  if (server === null || !['https:', 'http:'].includes(server.protocol)) {
    cluster.fail('its server must be a URL that starts with https:// or http://');
  }
  if (server.username !== '' || server.password !== '')
    cluster.fail('its server must not hold a user name or password');

  const proxyUrl = cluster.text('proxy-url');
  const proxy =
    proxyUrl === undefined
      ? proxyFromEnvironment(server)
      : (parseProxy(proxyUrl) ?? cluster.fail('its proxy-url must start with http://, https:// or socks5://'));
  return { server, ca, insecure, serverName: cluster.text('tls-server-name'), proxy };
}

export function caBundleOf(entry: Entry, field: string): Buffer | undefined {
  const ca = entry.bytes(field);
  return ca === undefined || isPem(ca) ? ca : entry.fail(`its ${field} is not PEM`);
}

export function isPem(bytes: Buffer): boolean {
  return bytes.includes('-----BEGIN ');
}
