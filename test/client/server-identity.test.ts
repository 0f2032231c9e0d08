import { createSecureServer } from 'node:http2';

import { expect, test, vi } from 'vitest';

import { selfSigned } from '../support/certificates.js';
import { clientFor, kubeconfigWith } from '../support/cluster.js';
import { listen, reply } from '../support/stand-in.js';

// Node's check as it is on the releases that match no IPv6 address.
vi.mock('node:tls', async (original) => {
  const tls = await original();
  return { ...tls, checkServerIdentity: (host, cert) => tls.checkServerIdentity(host.includes(':') ? '' : host, cert) };
});

test('an IPv6 address is checked against the addresses in the certificate', async () => {
  const certificate = await selfSigned('six', '::1');
  const { port } = await listen(createSecureServer(certificate, (_, response) => reply(response, 200, 'hello')));
  const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority-data': btoa(certificate.cert) };
  const expecting = (name) =>
    clientFor(kubeconfigWith({ cluster: { ...cluster, 'tls-server-name': name } })).request({ path: '/' });
  expect(await expecting('::1')).toBe('hello');
  await expect(expecting('::2')).rejects.toThrow(/is not trusted: it is for 0:0:0:0:0:0:0:1, and not for ::2/);
});
