import { existsSync, readFileSync } from 'node:fs';
import tls, { type SecureContext } from 'node:tls';

import type { ClientCertificate } from '../contract.js';

/** The paths of the system's CA bundle on Debian, Fedora, openSUSE, and Alpine or macOS. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

type Authorities = (string | Buffer)[];

/** Node's bundled root certificates and the system's. kubectl trusts the system's, which Node by default does not. */
export function systemRoots(): Authorities {
  const { NODE_EXTRA_CA_CERTS = '', SSL_CERT_FILE } = process.env;
  const files = [NODE_EXTRA_CA_CERTS, SSL_CERT_FILE || BUNDLES.find(existsSync) || ''].filter(existsSync);
  // From Node 22.15, this reads the stores of macOS and Windows.
  const stored = (tls as { getCACertificates?: (type: 'system') => string[] }).getCACertificates?.('system') ?? [];
  return [...tls.rootCertificates, ...stored, ...files.map((file) => readFileSync(file))];
}

export function contextTrusting(ca: Authorities, certificate?: ClientCertificate): SecureContext {
  // Go accepts an intermediate certificate as a trust anchor. OpenSSL by default accepts only a self-signed root.
  return tls.createSecureContext({ ca, ...certificate, allowPartialTrustChain: true });
}
