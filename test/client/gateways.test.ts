import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';

import { afterEach, describe, expect, test, vi } from 'vitest';

import { NetworkError, watch } from '../../src/entry/index.js';
import { proxyFromEnvironment } from '../../src/transport/connection/choose-proxy.js';
import { selfSigned } from '../support/certificates.js';
import { adminEntries, clientFor, failureOf, freshClient, kubeconfigWith, whoAmI } from '../support/cluster.js';
import { connectProxy, front, socksProxy } from '../support/gateways.js';
import { ConfigMap, named } from '../support/objects.js';
import { closedPort, reply, standIn } from '../support/stand-in.js';

const { cluster, user } = adminEntries();
/** A name that only the proxy can resolve. */
const hidden = { ...cluster, server: 'https://cluster.test:6443', 'tls-server-name': 'kubernetes' };
const LOGIN = 'jo:p@ss/word';
const IN_URL = 'jo:p%40ss%2Fword';

afterEach(() => vi.unstubAllEnvs());

/** Writes, reads a reply that is large enough to be compressed, watches and deletes. */
async function exercise(entries) {
  const { namespace } = await freshClient();
  const kube = clientFor(kubeconfigWith({ user, ...entries, namespace }));
  const map = await kube.create(named(ConfigMap, 'c', { data: { large: 'é'.repeat(200_000) } }));
  expect(await kube.get(map)).toEqual(map);
  const events = watch(kube, ConfigMap);
  expect((await events.next()).value.type).toBe('ADDED');
  await kube.delete(map);
  expect((await events.next()).value.type).toBe('DELETED');
  await events.return();
  expect(await kube.openApi('batch/v1')).toHaveProperty('components');
}

describe.each([
  ['http', () => connectProxy({ login: LOGIN })],
  ['socks5', () => socksProxy({ login: LOGIN })],
])('a proxy-url of %s', (scheme, start) => {
  test('carries everything on one connection, whatever NO_PROXY says', async () => {
    const proxy = await start();
    vi.stubEnv('NO_PROXY', '*');
    await exercise({ cluster: { ...hidden, 'proxy-url': `${scheme}://${IN_URL}@127.0.0.1:${proxy.port}` } });
    expect(proxy.asked).toEqual(['cluster.test:6443']);
  });

  test('that refuses, or is down, is named without its password', async () => {
    for (const port of [(await start()).port, await closedPort()]) {
      const kubeconfig = kubeconfigWith({
        cluster: { ...hidden, 'proxy-url': `${scheme}://jo:hunter2@127.0.0.1:${port}` },
        user,
      });
      const error = await failureOf(whoAmI(clientFor(kubeconfig)));
      expect(error).toBeInstanceOf(NetworkError);
      expect(error.message).toContain(`the proxy ${scheme}://127.0.0.1:${port} for https://cluster.test:6443`);
      expect(inspect(error, { depth: null })).not.toContain('hunter2');
    }
  });
});

test('a proxy-url of https must be trusted too', async () => {
  const certificate = await selfSigned('proxy');
  const { port, asked } = await connectProxy({ certificate });
  const proxied = { ...hidden, 'proxy-url': `https://127.0.0.1:${port}` };
  await expect(exercise({ cluster: proxied })).rejects.toThrow(/certificate of the proxy .* is not trusted/);
  const both = `${readFileSync(cluster['certificate-authority'], 'utf8')}\n${certificate.cert}`;
  await exercise({ cluster: { ...proxied, 'certificate-authority-data': btoa(both) } });
  expect(asked).toEqual(['cluster.test:6443']);
});

test('HTTPS_PROXY is used, but not for loopback', async () => {
  const { port, asked } = await connectProxy();
  vi.stubEnv('HTTPS_PROXY', `127.0.0.1:${port}`);
  vi.stubEnv('NO_PROXY', 'other.test');
  await exercise({ cluster: hidden });
  expect(asked).toEqual(['cluster.test:6443']);
});

test.each([
  ['a.test', 'a.test b.a.test A.TEST:1', 'ba.test a.test.b'],
  ['.a.test', 'b.a.test', 'a.test'],
  ['*.a.test', 'b.a.test', 'a.test'],
  ['x.test, a.test:6443', 'a.test:6443', 'a.test'],
  ['192.0.2.0/24,2001:db8::/32', '192.0.2.9 [2001:db8::1]:6443', '198.51.100.1 a.test'],
  ['192.0.2.1,[2001:db8::1]:443', '192.0.2.1:1 [2001:db8::1]', '192.0.2.10 [2001:db8::1]:1'],
  ['*', 'a.test', ''],
  [',', 'localhost 127.0.0.2 [::1]', 'a.test'],
])('NO_PROXY=%s spares %s', (rules, spared, proxied) => {
  vi.stubEnv('HTTPS_PROXY', 'proxy.test:3128');
  vi.stubEnv('NO_PROXY', rules);
  const hosts = `${spared} ${proxied}`.trim().split(' ');
  expect(hosts.filter((host) => proxyFromEnvironment(new URL(`https://${host}`))).join(' ')).toBe(proxied);
});

test('F31: a front that speaks only HTTP/1.1, under a path, with basic authentication', async () => {
  const admits = ({ headers }) => headers.authorization === `Basic ${Buffer.from('jo:pä:ss').toString('base64')}`;
  const gateway = await front({ prefix: '/clusters/one', admits });
  await exercise({ cluster: gateway.cluster, user: { username: 'jo', password: 'pä:ss' } });
  expect(gateway.sockets.length).toBeLessThan(gateway.seen.length);
});

test('plain HTTP works with no user, by a bare host and port, and through a proxy', async () => {
  const { port, seen } = await front({ secure: false });
  await exercise({ cluster: { server: `127.0.0.1:${port}` } });
  await exercise({ cluster: { server: 'http://cluster.test:8001', 'proxy-url': `http://127.0.0.1:${port}` } });
  expect(seen.at(-1).url).toBe('http://cluster.test:8001/openapi/v3/apis/batch/v1');
  expect(seen.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test('a redirect is followed on the same server only, and not without end', async () => {
  const elsewhere = await front();
  const targets = { '/near': '/here', '/far': elsewhere.cluster.server, '/loop': '/loop' };
  const { kube } = await standIn(({ url }, response) =>
    url in targets ? reply(response, 302, {}, { location: targets[url] }) : reply(response, 200, { url }),
  );
  expect(await kube.request({ path: '/near' })).toEqual({ url: '/here' });
  expect(await failureOf(kube.request({ method: 'POST', path: '/near' }))).toMatchObject({ code: 302 });
  await expect(kube.request({ path: '/far' })).rejects.toThrow('credentials go to no other host');
  await expect(kube.request({ path: '/loop' })).rejects.toThrow('redirects without end');
  expect(elsewhere.sockets).toEqual([]);
});

test('over HTTP/1.1, an impersonated name is the same UTF-8 in a write as in a read', async () => {
  const gateway = await front();
  const kube = clientFor(kubeconfigWith({ cluster: gateway.cluster })).with({ as: 'jö' });
  await Promise.allSettled([kube.find(ConfigMap, { name: 'a' }), kube.create(named(ConfigMap, 'a'))]);
  const names = gateway.seen
    .filter(({ url }) => url.includes('configmaps'))
    .map(({ method, headers }) => `${method} ${Buffer.from(headers['impersonate-user'], 'latin1').toString()}`);
  expect(new Set(names)).toEqual(new Set(['GET jö', 'POST jö']));
});
