import { expect, onTestFinished, test } from 'vitest';

import { ownedBy } from '../../src/entry/controller.js';
import { waitFor } from '../../src/entry/index.js';
import { markReady, startControlPlane } from '../../src/entry/testing.js';
import { clientFor, freshClient } from '../support/cluster.js';
import { lacksControllers } from '../support/controller.js';
import { ConfigMap, definition, deployment, named, Namespace, Pod, Widget } from '../support/objects.js';

const { spec } = deployment('w', undefined, { replicas: 3 });
const app = (kind, fields) => named({ apiVersion: 'apps/v1', kind }, 'w', { spec: { ...spec, ...fields } });
const job = (fields) =>
  named({ apiVersion: 'batch/v1', kind: 'Job' }, 'w', {
    spec: { template: { spec: { ...spec.template.spec, restartPolicy: 'Never' } }, ...fields },
  });

test.each([
  app('Deployment'),
  app('Deployment', { replicas: 0 }),
  app('StatefulSet'),
  app('ReplicaSet'),
  app('DaemonSet', { replicas: undefined }),
  job(),
  job({ completions: 3, completionMode: 'Indexed' }),
  named(Pod, 'w', { spec: spec.template.spec }),
  named({ apiVersion: 'v1', kind: 'PersistentVolumeClaim' }, 'w', {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  }),
])('markReady waits for a $kind, and makes it ready, again too', async (object) => {
  const kube = await freshClient();
  const [, created] = await Promise.all([markReady(kube, object), kube.create(object)]);
  const marked = await markReady(kube, object);
  expect(marked.status).not.toEqual(created.status);
  expect(await waitFor(kube, object, { until: 'ready', timeoutMs: 10_000 })).toEqual(marked);
});

test('markReady refuses a kind that it does not know', async () => {
  await expect(markReady(await freshClient(), named(Widget, 'w'))).rejects.toThrow('it knows Deployment, StatefulSet');
});

test(
  'with controllers, deletions cascade, namespaces go, and others that are named run',
  { timeout: 300_000, skip: lacksControllers },
  async () => {
    const plane = await startControlPlane({
      controllers: ['deployment', 'replicaset'],
      manifests: [definition('Widget', 't.example')],
    });
    onTestFinished(() => plane.stop());
    const kube = clientFor(plane.kubeconfig, { namespace: 'shop' });
    const namespace = await kube.create(named(Namespace, 'shop'));
    const owner = await kube.create(named(Widget, 'owner'));
    const web = await kube.create(ownedBy(owner, app('Deployment')));
    const pods = await waitFor(kube, Pod, { labelSelector: spec.selector, atLeast: 3, until: () => true });
    await Promise.all(pods.map((pod) => markReady(kube, pod)));
    await waitFor(kube, web, { until: 'ready' });

    await kube.delete(owner);
    await waitFor(kube, Pod, { labelSelector: '', until: 'deleted' });
    await kube.create(named(ConfigMap, 'left'));
    await kube.delete(namespace);
    await waitFor(kube, namespace, { until: 'deleted' });
    expect((await kube.list(ConfigMap)).items).toEqual([]);
  },
);

test(
  'with controllers: true, deletions cascade, and a workload gets no Pods',
  { timeout: 300_000, skip: lacksControllers },
  async () => {
    const plane = await startControlPlane({ controllers: true });
    onTestFinished(() => plane.stop());
    const kube = clientFor(plane.kubeconfig);
    const web = await markReady(kube, await kube.create(app('Deployment')));
    const owner = await kube.create(named(ConfigMap, 'owner'));
    const child = await kube.create(ownedBy(owner, named(ConfigMap, 'child')));
    await kube.delete(owner);
    await waitFor(kube, child, { until: 'deleted' });
    expect([await kube.get(web), (await kube.list(Pod)).items]).toEqual([web, []]);
  },
);
