import { once } from 'node:events';
import { createSecureServer } from 'node:http2';
import { Agent, get } from 'node:https';
import { networkInterfaces } from 'node:os';
import { json } from 'node:stream/consumers';
import tls from 'node:tls';

import { beforeEach, describe, expect, test, vi } from 'vitest';

import * as v0 from '../../src/entry/client-node-v0.js';
import * as current from '../../src/entry/client-node.js';
import { selfSigned } from '../support/certificates.js';
import { configOf } from '../support/client-node.js';
import { clientFor, kubeconfigWith } from '../support/cluster.js';
import { front } from '../support/gateways.js';
import { listen, reply } from '../support/stand-in.js';

// Node's check as it is on the releases that match no IPv6 address.
beforeEach(() => {
  const check = tls.checkServerIdentity;
  const spy = vi.spyOn(tls, 'checkServerIdentity');
  spy.mockImplementation((host, cert) => check(host.includes(':') ? '' : host, cert));
  return () => spy.mockRestore();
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

const hasIPv6 = Object.values(networkInterfaces()).some((list) => list.some(({ address }) => address === '::1'));

describe.runIf(hasIPv6)("with the drop-in's settings, a server at an IPv6 address", () => {
  const versionBy = async (server, options) => json((await once(get(`${server}/version`, options), 'response'))[0]);
  const filled = async (kc, method, options = {}) => (await kc[method](options), options);
  const serverOf = (kc) => kc.getCurrentCluster().server;

  /** Each route gives the version of the server, by a connection that keelson does not dial. */
  const ROUTES = [
    ['https.request', current, async (kc) => versionBy(serverOf(kc), await filled(kc, 'applyToHTTPSOptions'))],
    ['https.request in 0.22', v0, async (kc) => versionBy(serverOf(kc), await filled(kc, 'applyToHTTPSOptions'))],
    ['the options of request', v0, async (kc) => versionBy(serverOf(kc), await filled(kc, 'applyToRequest'))],
    ['the agent for node-fetch', current, async (kc) => versionBy(serverOf(kc), await kc.applyToFetchOptions({}))],
    [
      "the program's own agent",
      current,
      async (kc) => versionBy(serverOf(kc), await filled(kc, 'applyToHTTPSOptions', { agent: new Agent() })),
    ],
    [
      'the options of a dispatcher',
      current,
      (kc) => {
        const cluster = kc.getCurrentCluster();
        const { connect } = kc.createDispatcherOptions(cluster, { ca: atob(cluster.caData) });
        return versionBy(serverOf(kc), { agent: new Agent(connect) });
      },
    ],
    [
      'an API class with an agent',
      v0,
      async (kc) => {
        const api = kc.makeApiClient(v0.VersionApi);
        api.addInterceptor((options) => void (options.agent = new Agent()));
        return (await api.getCode()).body;
      },
    ],
  ];

  test.each(ROUTES)('is reached through %s, and only with a certificate for that address', async (_, k8s, route) => {
    const through = async (certifiedAddress) => {
      const { cluster } = await front({ address: '::1', certifiedAddress });
      return route(configOf(k8s, kubeconfigWith({ cluster })));
    };
    expect(await through('::1')).toMatchObject({ major: '1' });
    await expect(through('::2')).rejects.toThrow(/not for ::1/);
  });

  test("is still judged by the program's own check", async () => {
    const { cluster } = await front({ address: '::1' });
    const own = { checkServerIdentity: () => new Error('not the pinned key') };
    const options = await filled(configOf(current, kubeconfigWith({ cluster })), 'applyToHTTPSOptions', own);
    await expect(versionBy(cluster.server, options)).rejects.toThrow('not the pinned key');
  });
});
