import { describe, expect, test } from 'vitest';

import { exec, findPod, logs, portForward } from '../../src/entry/pods.js';
import { Deployment } from '../../src/kinds/apps/v1.js';
import { Pod } from '../../src/kinds/core/v1.js';
import { adminEntries, clientFor, kubeconfigWith } from '../support/cluster.js';
import { connectProxy, front, socksProxy } from '../support/gateways.js';
import { ConfigMap, named } from '../support/objects.js';
import { addDeployment, ask, collect, freshNode, freshPod, removePod, serverInPod, WEB } from '../support/pods.js';

describe("every call takes the client's way to the server", () => {
  const through = (cluster) => ({ ...adminEntries(), cluster: { ...adminEntries().cluster, ...cluster } });
  const behind = async (options) => {
    const admits = ({ headers }) => headers.authorization === 'Bearer pass';
    return { cluster: (await front({ prefix: '/k8s/c-1', admits, ...options })).cluster, user: { token: 'pass' } };
  };
  // Only a proxy can reach a server by this name.
  const hidden = { server: 'https://cluster.invalid:6443', 'tls-server-name': 'kubernetes' };

  test.each(
    Object.entries({
      'an HTTP proxy': async () =>
        through({ ...hidden, 'proxy-url': `http://a:b@127.0.0.1:${(await connectProxy({ login: 'a:b' })).port}` }),
      'a SOCKS proxy': async () =>
        through({ ...hidden, 'proxy-url': `socks5://a:b@127.0.0.1:${(await socksProxy({ login: 'a:b' })).port}` }),
      'a path, on a front that passes only WebSockets': () => behind({ upgrades: ['websocket'] }),
    }),
  )('%s', async (_, entriesOf) => {
    const server = await serverInPod((socket) => socket.end('hello'));
    const { kube: admin, pod, main } = await freshPod(server.podOptions);
    const kube = clientFor(kubeconfigWith({ ...(await entriesOf()), namespace: admin.namespace }));
    main.write('logged\n');
    expect(await collect(logs(kube, pod))).toEqual([{ pod: 'web', container: 'main', text: 'logged' }]);
    expect((await exec(kube, pod, { command: ['echo', 'a'] })).stdout).toBe('a\n');
    expect((await exec(kube, pod, { command: ['cat'], stdin: 'b' })).stdout).toBe('b');
    expect(await ask(await portForward(kube, pod, { port: 'http' }))).toBe('hello');
  });
});

describe('findPod', () => {
  const readySince = (lastTransitionTime) => ({ conditions: [{ type: 'Ready', status: 'True', lastTransitionTime }] });

  test('it prefers a Pod that runs, stays, is ready, and has been so the longest', async () => {
    const { kube, addPod } = await freshNode();
    await addDeployment(kube);
    await addPod('other');
    const statuses = {
      'e-oldest': readySince('2020-01-01T00:00:00Z'),
      'd-newer': readySince('2021-01-01T00:00:00Z'),
      'c-unready': {},
      'b-leaving': readySince('2019-01-01T00:00:00Z'),
      'a-pending': { phase: 'Pending' },
    };
    for (const [name, status] of Object.entries(statuses)) await addPod(name, { labels: WEB, status });
    await kube.delete(Pod, { name: 'b-leaving' });
    for (const name of Object.keys(statuses).slice(0, -1)) {
      const pod = await findPod(kube, Deployment, { name: 'web' });
      expect(pod.metadata.name).toBe(name);
      await removePod(kube, pod);
    }
    await expect(findPod(kube, Pod, { labelSelector: WEB, podTimeoutMs: 500 })).rejects.toThrow(
      'no Pod with the labels app=web has started in 500 ms: pod/a-pending is pending',
    );
  });

  test('it waits for a first one', async () => {
    const { kube, addPod } = await freshNode();
    const found = findPod(kube, await addDeployment(kube));
    const { pod } = await addPod('late', { labels: WEB });
    expect(await found).toEqual(pod);
  });

  test('it refuses what picks no Pods, or any', async () => {
    const { kube } = await freshNode();
    await expect(findPod(kube, await kube.create(named(ConfigMap, 'c')))).rejects.toThrow(
      'configmap/c has no selector',
    );
    await expect(findPod(kube, Pod, { labelSelector: {} })).rejects.toThrow('labelSelector is empty');
    await expect(findPod(kube, Deployment, { labelSelector: WEB })).rejects.toThrow('goes with the kind Pod');
  });
});
