import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';

import { describe, expect, test } from 'vitest';

import { portForward } from '../../src/entry/pods.js';
import { Pod, Service } from '../../src/kinds/core/v1.js';
import { failureOf, restricted } from '../support/cluster.js';
import {
  addDeployment,
  addService,
  ask,
  dial,
  FORWARD_WAYS,
  forwardWithRole,
  freshPod,
  removePod,
  serverInPod,
} from '../support/pods.js';
import { closedPort } from '../support/stand-in.js';

const echoOnce = (socket) => socket.once('data', (bytes) => socket.end(bytes));

describe.each(FORWARD_WAYS)('with a Role that allows only %s, by %s', (verb, way) => {
  const setUp = (onConnection, options) => forwardWithRole(verb, onConnection, options);

  test('many connections at once each get their own bytes, and nothing connects before them', async () => {
    const { forward, kubelet, errors } = await setUp(echoOnce);
    const requests = Array.from({ length: 50 }, (_, index) => `request ${index}`);
    expect(await Promise.all(requests.map((request) => ask(forward, request)))).toEqual(requests);
    expect([kubelet.granted, errors]).toEqual([requests.map(() => way), []]);
  });

  test("a port that is closed resets the connection, with the node's message, and the forward goes on", async () => {
    const port = await closedPort();
    const { forward, errors } = await setUp(echoOnce, { port });
    for (const _ of [1, 2]) await expect(ask(forward)).rejects.toThrow('ECONNRESET');
    expect(errors).toEqual(Array.from({ length: 2 }, () => `error forwarding port ${port} to pod: ECONNREFUSED`));
  });

  test('a link that breaks is a reset, and so no reply passes for whole', async () => {
    const { forward, kubelet, errors } = await setUp((socket) => socket.write('half'));
    const socket = dial(forward);
    await once(socket, 'data');
    kubelet.cut();
    await expect(text(socket)).rejects.toThrow('ECONNRESET');
    expect(errors).toHaveLength(1);
  });

  test('aborting ends the listener and every connection', async () => {
    const controller = new AbortController();
    const { forward, server, errors } = await setUp((socket) => socket.resume().write('hi'), {
      signal: controller.signal,
    });
    const socket = dial(forward);
    await once(socket, 'data');
    controller.abort();
    await Promise.all([forward.closed, once(socket, 'close'), once(server.sockets[0], 'close')]);
    await expect(ask(forward)).rejects.toThrow('ECONNREFUSED');
    expect(errors).toEqual([]);
  });
});

test("a Service's port leads to its target port, and to another Pod when the first one goes", async () => {
  const [first, second] = [
    await serverInPod((socket) => socket.end('first')),
    await serverInPod((socket) => socket.end('second')),
  ];
  const { kube, pod, addPod } = await freshPod(first.podOptions);
  await addService(kube, [{ name: 'www', port: 80, targetPort: 'http' }]);
  const localPort = await closedPort();
  const forward = await portForward(kube, Service, { name: 'web', port: 80, localPort });
  expect([forward.localPort, forward.remotePort, await ask(forward)]).toEqual([localPort, first.port, 'first']);
  await addPod('next', second.podOptions);
  await removePod(kube, pod);
  expect([await ask(forward), forward.pod.metadata.name]).toEqual(['second', 'next']);
  await forward.close();
  await expect(ask(forward)).rejects.toThrow('ECONNREFUSED');
});

test('a client that writes on after the Pod has closed gets an error', async () => {
  const server = await serverInPod((socket) => socket.on('error', () => {}).end());
  const { kube, pod } = await freshPod(server.podOptions);
  const { localPort } = await portForward(kube, pod, { port: 'http' });
  const socket = connect({ port: localPort, host: '127.0.0.1', allowHalfOpen: true }).resume();
  await once(socket, 'end');
  const writing = setInterval(() => socket.write('more'), 50);
  const [error] = await once(socket, 'error').finally(() => clearInterval(writing));
  expect(error.code).toMatch(/EPIPE|ECONNRESET/);
});

test('a Deployment will do, and it listens on loopback alone', async () => {
  const server = await serverInPod(echoOnce);
  const { kube } = await freshPod(server.podOptions);
  const forward = await portForward(kube, await addDeployment(kube), { port: server.port });
  expect(await ask(forward, 'a')).toBe('a');
  expect(forward.addresses.filter((address) => address !== '::1')).toEqual(['127.0.0.1']);
});

test('it closes itself on finding that its Pod is gone', async () => {
  const { kube, pod } = await freshPod();
  const forward = await portForward(kube, pod, { port: await closedPort(), onError: () => {} });
  await removePod(kube, pod);
  await expect(ask(forward)).rejects.toThrow('ECONNRESET');
  await expect(forward.closed).rejects.toThrow('pods "web" not found');
});

test('what cannot work is refused at the start', async () => {
  const server = await serverInPod(echoOnce);
  const { kube, pod, addPod } = await freshPod(server.podOptions);
  const service = await addService(kube, [{ name: 'dns', port: 53, protocol: 'UDP' }]);
  await addPod('slow', { status: { phase: 'Pending' } });
  const { user } = await restricted(kube, [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }]);
  const failure = async (target, options, client = kube) =>
    (await failureOf(portForward(client, target, { port: 'http', ...options }))).message;
  expect(await failure(Pod, { name: 'gone' })).toContain('pods "gone" not found');
  expect(await failure(Pod, { name: 'slow' })).toContain('pod/slow is not running, but Pending');
  expect(await failure(pod, {}, user)).toContain('cannot create resource "pods/portforward"');
  expect(await failure(pod, { port: 'grpc' })).toBe(`pod/web has no port "grpc"; it has ${server.port} (http)`);
  expect(await failure(service, { port: 53 })).toContain('is UDP, and only TCP can be forwarded');
  expect(await failure(pod, { localPort: 'same' })).toContain(`cannot listen on port ${server.port} of 127.0.0.1`);
  expect(await failure(pod, { port: 70_000 })).toContain('port must be a number from 1 to 65535');
  expect(await failure(pod, { address: 'a.invalid' })).toContain('is neither an IP address nor localhost');
});
