// Servers and gateways that differ from kube-apiserver, most of them played by a front of the real one.
import { text } from 'node:stream/consumers';

import { describe, expect, test } from 'vitest';

import { findResource } from '../../src/client/discovery/rest-mapper.js';
import { apply } from '../../src/entry/apply.js';
import { informer, NetworkError, waitFor, watch } from '../../src/entry/index.js';
import { getTable } from '../../src/entry/operations.js';
import { configOf, ENTRIES } from '../support/client-node.js';
import { clientFor, eventually, failureOf, freshClient, kubeconfigWith } from '../support/cluster.js';
import { front } from '../support/gateways.js';
import { ConfigMap, named, Namespace } from '../support/objects.js';
import { collect } from '../support/pods.js';
import { keelson } from '../support/run.js';
import { reply, standIn } from '../support/stand-in.js';

/** `kube` goes through a front that `answers` some requests itself, and `direct` does not. */
async function behindFront(answers, options) {
  const direct = await freshClient();
  const { cluster, seen } = await front({ answers });
  const kubeconfig = kubeconfigWith({ cluster, user: { token: 'pass' }, namespace: direct.namespace });
  const run = (line) => keelson(line.split(' '), { env: { KUBECONFIG: kubeconfig } });
  return { direct, seen, kubeconfig, run, kube: clientFor(kubeconfig, options) };
}

const refusal = (code, reason) => [
  code,
  { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, reason, message: reason },
];

describe('two resources for one kind', () => {
  const stored = { name: 'configmaps', kind: 'ConfigMap', namespaced: true, verbs: ['create', 'get', 'list'] };
  const processed = { ...stored, name: 'processedconfigmaps', verbs: ['create'] };

  test.each([
    [processed, stored],
    [stored, processed],
  ])('the one that stores is used, with $name first', async (...resources) => {
    const { kube, direct, kubeconfig } = await behindFront(({ url }) => url === '/api/v1' && [200, { resources }]);
    await kube.create(named(ConfigMap, 'own'));
    for (const { k8s, entry } of ENTRIES) {
      await k8s.KubernetesObjectApi.makeApiClient(configOf(k8s, kubeconfig)).create(named(ConfigMap, entry));
    }
    expect((await direct.list(ConfigMap)).items.map(({ metadata }) => metadata.name)).toEqual(['current', 'own', 'v0']);
  });

  test('a word means the one that stores, unless it is the plural of the other', () => {
    const names = { ...ConfigMap, singular: 'configmap', shortNames: [] };
    const served = [processed, stored].map(({ name, verbs }) => ({ ...names, plural: name, verbs }));
    expect(findResource(served, 'configmap').plural).toBe('configmaps');
    expect(findResource(served, 'processedconfigmaps').plural).toBe('processedconfigmaps');
  });
});

describe('a kind with no watch', () => {
  const isWatch = ({ url }) => url.includes('watch=true');
  const refusing = (request) => isWatch(request) && refusal(405, 'MethodNotAllowed');
  /** A server checks the parameters of a streamed list before it finds that it has no watch. */
  const refusingLate = (request) => (request.url.includes('sendInitial') ? refusal(422, 'Invalid') : refusing(request));

  test.each([
    ['', 405, 'MethodNotAllowed'],
    [' -o name', 405, 'MethodNotAllowed'],
    ['', 403, 'Forbidden'],
  ])('get -w%s prints once, and fails after a %i', async (flags, code, reason) => {
    const { direct, run } = await behindFront((request) => isWatch(request) && refusal(code, reason));
    await direct.create(named(ConfigMap, 'gauge'));
    const result = await run(`get configmaps -w${flags}`);
    expect(result.stdout.match(/gauge/g)).toHaveLength(1);
    expect(result).toMatchObject({ code: 1, stderr: `error: ${reason}\n` });
  });

  test.each([refusing, refusingLate])('watch rejects, and waitFor polls (%#)', async (answers) => {
    const { kube, direct, seen } = await behindFront(answers);
    const map = await direct.create(named(ConfigMap, 'gauge'));
    expect(await failureOf(collect(watch(kube, ConfigMap)))).toMatchObject({ code: 405 });
    seen.length = 0;
    const waits = [
      waitFor(kube, map, { until: 'deleted' }),
      waitFor(kube, named(ConfigMap, 'next'), { until: 'ready' }),
    ];
    await eventually(() => seen.filter(({ url }) => url.includes('resourceVersion=')).length).toBeGreaterThan(1);
    await direct.delete(map);
    await direct.create(named(ConfigMap, 'next'));
    expect(await Promise.all(waits)).toMatchObject([undefined, { metadata: { name: 'next' } }]);
  });

  test('waitFor sees a change in an object that has no resourceVersion', async () => {
    let reading = 0;
    const list = () => ({
      metadata: {},
      items: [{ metadata: { name: 'gauge', resourceVersion: '' }, reading: ++reading }],
    });
    const { kube } = await behindFront(
      (request) => refusing(request) || (request.url.includes('/configmaps') && [200, list()]),
    );
    const waited = waitFor(kube, named(ConfigMap, 'gauge'), {
      until: (gauge) => gauge.reading === 2,
      timeoutMs: 20_000,
    });
    expect(await waited).toMatchObject({ reading: 2 });
  });

  test('an informer rejects at the start, and after a list reports the refusal and lists again', async () => {
    expect(await failureOf(informer((await behindFront(refusing)).kube, ConfigMap))).toMatchObject({ code: 405 });
    const { kube, direct } = await behindFront(refusingLate);
    const codes = [];
    const maps = await informer(kube, ConfigMap, { onError: ({ code }) => codes.push(code) });
    await direct.create(named(ConfigMap, 'later'));
    await eventually(() => maps.size).toBe(1);
    expect(codes).toContain(405);
  });
});

describe("a proxy's own reply with status 200", () => {
  test.each([[{}], [[]], [{ message: 'log in' }], [refusal(403, 'Forbidden')[1]]])(
    '%j fails every verb',
    async (body) => {
      const { kube } = await behindFront(({ url }) => url.includes('/configmaps') && [200, body]);
      const map = named(ConfigMap, 'c');
      const calls = [
        kube.get(map),
        kube.find(map),
        kube.list(ConfigMap),
        collect(kube.iterate(ConfigMap)),
        kube.create(map),
        kube.replace(map),
        kube.patch(map, { merge: {} }),
        kube.delete(map),
        kube.deleteCollection(ConfigMap),
        getTable(kube, map),
        getTable(kube, ConfigMap),
        informer(kube, ConfigMap),
      ];
      for (const error of await Promise.all(calls.map(failureOf))) expect(error).toBeInstanceOf(NetworkError);
      await expect(apply(kube, [map])).rejects.toThrow('is it a Kubernetes API server?');
    },
  );

  test('is no empty list, and no server without kinds', async () => {
    const { kube } = await behindFront(({ url }) => url !== '/api/v1' && [200, { metadata: {} }]);
    const calls = [kube.list(ConfigMap), kube.discover(), kube.resolve({ apiVersion: 'apps/v1', kind: 'Deployment' })];
    for (const error of await Promise.all(calls.map(failureOf))) expect(error).toBeInstanceOf(NetworkError);
  });

  test("a Namespace's status is not mistaken for a list", async () => {
    const kube = await freshClient();
    expect((await kube.get(Namespace, { name: kube.namespace, subresource: 'status' })).status.phase).toBe('Active');
  });
});

test('a dry run of a delete survives a gateway that needs content-length, or drops the body', async () => {
  const sent = [];
  const { kube: overHttp2 } = await standIn(async (request, response) => {
    sent.push([Number(request.headers['content-length']), Buffer.byteLength(await text(request))]);
    reply(response, 200, named(ConfigMap, 'c'));
  });
  await overHttp2.delete(named(ConfigMap, 'c'), { dryRun: true });
  expect(sent[0][0]).toBe(sent[0][1]);

  const dropBody = (request) => {
    if (request.method !== 'DELETE') return;
    request.headers['content-length'] = '0';
    request.pipe = (upstream) => (request.resume(), upstream.end());
  };
  const { kube, direct } = await behindFront(dropBody);
  const map = await direct.create(named(ConfigMap, 'precious'));
  await kube.delete(map, { dryRun: true });
  await kube.deleteCollection(ConfigMap, { dryRun: true });
  expect(await direct.find(map)).toEqual(map);
});

test.each([true, false])('500 warnings in one reply all arrive (HTTP/2: %s)', async (http2) => {
  const messages = Array.from({ length: 500 }, (_, index) => `unknown field spec.template.spec.field${index}`);
  const warned = [];
  const { kube } = await standIn(
    (_, response) =>
      reply(response, 200, named(ConfigMap, 'c'), { warning: messages.map((each) => `299 - "${each}"`) }),
    { http2, onWarning: (message) => warned.push(message) },
  );
  await kube.create(named(ConfigMap, 'c'));
  expect(warned).toEqual(messages);
});

test('an empty list may have no items field, as some kinds have none in Kubernetes 1.30', async () => {
  const empty = [200, { apiVersion: 'v1', kind: 'ConfigMapList', metadata: { resourceVersion: '1' } }];
  const { kube } = await behindFront(({ url }) => (url.includes('/configmaps') ? empty : undefined));
  expect((await kube.list(ConfigMap)).items).toEqual([]);
  expect(await collect(kube.iterate(ConfigMap))).toEqual([]);
});
