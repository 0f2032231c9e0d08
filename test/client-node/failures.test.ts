import { createServer } from 'node:http';
import { PassThrough } from 'node:stream';
import { inspect } from 'node:util';

import { describe, expect, onTestFinished, test, vi } from 'vitest';

import * as v0 from '../../src/entry/client-node-v0.js';
import * as current from '../../src/entry/client-node.js';
import { configOf, ENTRIES, freshConfig } from '../support/client-node.js';
import { adminEntries, clientFor, eventually, failureOf, kubeconfigWith } from '../support/cluster.js';
import { front } from '../support/gateways.js';
import { closedPort, listen, reply } from '../support/stand-in.js';

const configFor = (k8s, cluster, user) => configOf(k8s, kubeconfigWith({ cluster, user }));
const standIn = async (k8s, handle) =>
  configFor(k8s, { server: `http://127.0.0.1:${(await listen(createServer(handle))).port}` });

describe.each(ENTRIES)('$entry', ({ k8s, unwrap }) => {
  const versionBy = (kc) => unwrap(kc.makeApiClient(k8s.VersionApi).getCode());

  test('NODE_TLS_REJECT_UNAUTHORIZED=0 counts, and for the native client does not', async () => {
    const kubeconfig = kubeconfigWith({ cluster: { server: (await front()).cluster.server } });
    const kc = configOf(k8s, kubeconfig);
    expect(await failureOf(versionBy(kc))).toMatchObject({ code: 'DEPTH_ZERO_SELF_SIGNED_CERT' });
    vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
    const silenced = vi.spyOn(process, 'emitWarning').mockReturnValue();
    onTestFinished(() => (vi.unstubAllEnvs(), silenced.mockRestore()));
    expect((await versionBy(kc)).major).toBe('1');
    await expect(clientFor(kubeconfig).request({ path: '/version' })).rejects.toThrow('not trusted');
    vi.unstubAllEnvs();
    await expect(versionBy(kc)).rejects.toThrow('not trusted');
  });

  test("a password in the server's URL is not in the error", async () => {
    const url = `http://me:hunter2@127.0.0.1:${await closedPort()}`;
    const config = k8s === v0 ? url : k8s.createConfiguration({ baseServer: new k8s.ServerConfiguration(url, {}) });
    const error = await failureOf(new k8s.VersionApi(config).getCode());
    expect(error.code).toBe('ECONNREFUSED');
    expect(inspect(error)).not.toContain('hunter2');
  });

  test('placeholder certificates are handed on, and fail only a connection', async () => {
    const { cluster } = adminEntries();
    const pair = { 'client-certificate-data': btoa('CERT'), 'client-key-data': btoa('KEY') };
    const kc = configFor(k8s, { server: cluster.server, 'certificate-authority-data': btoa('CA') }, pair);
    const options = {};
    await kc.applyToHTTPSOptions(options);
    expect([options.ca, options.cert, options.key].map(String)).toEqual(['CA', 'CERT', 'KEY']);
    await expect(versionBy(kc)).rejects.toThrow('certificate-authority is not PEM');
    for (const user of [pair, { 'client-key-data': btoa('KEY') }]) {
      await expect(versionBy(configFor(k8s, cluster, user))).rejects.toThrow('not a matching pair');
    }
  });

  test('a plain HTTP server gets its requests forwarded by the proxy', async () => {
    const echo = ({ url, headers }, response) =>
      reply(response, 200, { major: url, minor: headers['proxy-authorization'] });
    const [proxy, server] = [await listen(createServer(echo)), `http://127.0.0.1:${await closedPort()}`];
    const kc = configFor(k8s, { server, 'proxy-url': `http://a:b@127.0.0.1:${proxy.port}` });
    expect(await versionBy(kc)).toMatchObject({
      major: expect.stringContaining(`${server}/version`),
      minor: `Basic ${btoa('a:b')}`,
    });
  });

  test('a read that a kept connection leaves unanswered is sent over a new one', async () => {
    const requests = [];
    const kc = await standIn(k8s, (request, response) => {
      if (requests.push(request) !== 2) reply(response, 200, { major: '1' });
    });
    await versionBy(kc);
    const { ClientRequest } = process.getBuiltinModule('node:http');
    const limited = vi.spyOn(ClientRequest.prototype, 'setTimeout');
    onTestFinished(() => limited.mockRestore());
    const reading = versionBy(kc);
    await eventually(() => requests.length).toBe(2);
    expect(limited.mock.calls[0][0]).toBe(30_000);
    limited.mock.contexts[0].socket.emit('timeout');
    expect((await reading).major).toBe('1');
    expect(requests.map(({ socket }) => socket === requests[0].socket)).toEqual([true, true, false]);
  });

  test("what is missing is named in client-node's words", async () => {
    const objects = k8s.KubernetesObjectApi.makeApiClient((await freshConfig(k8s)).kc);
    const failures = await Promise.all(
      [
        new k8s.Metrics(new k8s.KubeConfig()).getNodeMetrics(),
        objects.create(null),
        objects.list('v1'),
        objects.create({ apiVersion: 'v1' }),
        objects.delete({ kind: 'Pod' }),
        objects.create({ kind: 'Ingress' }),
        objects.create({ apiVersion: 'absent.example/v1', kind: 'Absent' }),
      ].map(failureOf),
    );
    expect(failures.map(String)).toEqual([
      'Error: No currently active cluster',
      'Error: Required parameter spec was null or undefined when calling create.',
      'Error: Required parameter kind was null or undefined when calling list.',
      'Error: Required spec property kind is not set',
      'Error: Required spec property name is not set',
      'Error: Unrecognized API version and kind: v1 Ingress',
      expect.stringContaining('Error: Failed to fetch resource metadata for absent.example/v1/Absent: HTTP'),
    ]);
  });
});

test('a server that cannot be reached is reported in the words of each class', async () => {
  const address = `127.0.0.1:${await closedPort()}`;
  const [kc, old] = [current, v0].map((k8s) => configFor(k8s, { server: `https://${address}` }));
  const failures = await Promise.all(
    [
      old.makeApiClient(v0.CoreApi).getAPIVersions(),
      kc.makeApiClient(current.CoreV1Api).listNode(),
      new current.Health(kc).livez(),
      new current.Metrics(kc).getNodeMetrics(),
      new current.Log(kc).log('n', 'p', 'c', new PassThrough()),
    ].map(failureOf),
  );
  expect(failures.map(String)).toEqual([
    `Error: connect ECONNREFUSED ${address}`,
    `FetchError: request to https://${address}/api/v1/nodes failed, reason: connect ECONNREFUSED ${address}`,
    'Error: Error occurred in health request',
    expect.stringMatching(/^Error: HTTP-Code: 500\nMessage: Error occurred in metrics request: .*ECONNREFUSED/),
    expect.stringMatching(/^Error: HTTP-Code: 500\nMessage: Error occurred in log request: .*ECONNREFUSED/),
  ]);
});

test("a refusal has client-node's words, then the server's, and no cookie", async () => {
  const status = { kind: 'Status', code: 404, message: 'no such Pod' };
  const kc = await standIn(current, (_, response) => reply(response, 500, status, { 'set-cookie': 'session=made-up' }));
  const { message } = await failureOf(kc.makeApiClient(current.CoreV1Api).listNode());
  expect(message).toMatch(/^HTTP-Code: 500\nMessage: Unknown API Status Code! \(no such Pod\)\nBody: .*\nHeaders: \{/);
  expect(message).not.toContain('made-up');
  expect(await failureOf(new current.Metrics(kc).getNodeMetrics())).toMatchObject({ code: 404, body: status });
});

test('an aborted watch is done with the type aborted, once the caller has gone on', async () => {
  const { kc, namespace } = await freshConfig(current);
  const done = vi.fn();
  (await new current.Watch(kc).watch(`/api/v1/namespaces/${namespace}/pods`, {}, () => {}, done)).abort();
  expect(done).not.toHaveBeenCalled();
  await eventually(() => done.mock.calls).toMatchObject([[{ name: 'AbortError', type: 'aborted' }]]);
});

test('a Watch sends what a replaced applyToFetchOptions gives', async () => {
  const kc = await standIn(current, ({ headers }, response) => reply(response, 200, { type: headers['x-tenant'] }));
  kc.applyToFetchOptions = async () => ({ headers: new Headers({ 'x-tenant': 'shop' }) });
  expect(await new Promise((resolve) => void new current.Watch(kc).watch('/', {}, resolve, resolve))).toBe('shop');
});

test("in v0, a refusal that comes by the program's own request function is an error", () => {
  const [request, onError] = [new v0.DefaultRequest(() => new PassThrough()).webRequest({}), vi.fn()];
  request.on('error', onError).emit('response', { statusCode: 409, statusMessage: 'Conflict' });
  expect(onError.mock.calls).toMatchObject([[{ message: 'Conflict', statusCode: 409 }]]);
});
