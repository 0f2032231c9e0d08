import { expect, onTestFinished, test } from 'vitest';

import { healthOf, waitFor } from '../../src/entry/index.js';
import { markFailed, markReady, startControlPlane } from '../../src/entry/testing.js';
import { whyPodIsSlow, whyPodIsStuck } from '../../src/status/stuck-pod.js';
import { clientFor, freshClient } from '../support/cluster.js';
import { lacksControllers } from '../support/controller.js';
import { deployment, named, Pod, Widget } from '../support/objects.js';

const podSpec = {
  containers: [{ name: 'app', image: 'app:1', envFrom: [{ secretRef: { name: 'db' } }] }],
  volumes: [{ name: 'tls', secret: { secretName: 'web-tls' } }],
};
const pod = (fields) => named(Pod, 'p', { spec: { ...podSpec, ...fields } });
const job = (fields) =>
  named({ apiVersion: 'batch/v1', kind: 'Job' }, 'j', {
    spec: { template: { spec: { ...podSpec, restartPolicy: 'Never' } }, ...fields },
  });

async function eventsOf(kube, { metadata }) {
  const fieldSelector = `involvedObject.uid=${metadata.uid}`;
  const { items } = await kube.list({ apiVersion: 'v1', kind: 'Event' }, { fieldSelector });
  return items.map(({ type, reason, message }) => `${type} ${reason}: ${message}`).join('\n');
}

test.each([
  [undefined, 'Running', /CrashLoopBackOff.*exited with 1 \(Error\)/, 'Warning BackOff: Back-off restarting failed'],
  ['OOMKilled', 'Running', /CrashLoopBackOff.*exited with 137 \(OOMKilled\)/, 'Warning BackOff'],
  ['ImagePullBackOff', 'Pending', /Back-off pulling image "app:1"/, 'Warning Failed: Failed to pull image "app:1"'],
  ['CreateContainerConfigError', 'Pending', /secret "db" not found/, 'Warning Failed: Error: secret "db" not found'],
  ['Unschedulable', 'Pending', /Unschedulable: 0\/1 nodes/, 'Warning FailedScheduling: 0/1 nodes'],
  ['FailedMount', 'Pending', /ContainerCreating/, 'for volume "tls" : secret "web-tls" not found'],
  ['Unhealthy', 'Running', /app is not ready/, 'Warning Unhealthy: Readiness probe failed'],
  ['Evicted', 'Failed', /^Evicted: The node was low/, 'Warning Evicted: The node was low'],
])('a Pod that is marked %s is %s, with its cause and its Event', async (reason, phase, cause, event) => {
  const kube = await freshClient();
  const [marked] = await Promise.all([markFailed(kube, Pod, { name: 'p', reason }), kube.create(pod())]);
  expect([marked.status.phase, healthOf(marked).state]).toEqual([phase, phase === 'Failed' ? 'failed' : 'progressing']);
  expect(whyPodIsStuck(marked) ?? whyPodIsSlow(marked)).toMatch(cause);
  expect(await eventsOf(kube, marked)).toContain(event);
});

test('a crash ends a Pod that never restarts', async () => {
  const kube = await freshClient();
  const marked = await markFailed(kube, await kube.create(pod({ restartPolicy: 'Never' })), { exitCode: 3 });
  expect([marked.status.phase, whyPodIsStuck(marked)]).toEqual(['Failed', 'container app exited with 3 (Error)']);
});

test('a failed init container holds back the others, until the Pod is marked ready', async () => {
  const kube = await freshClient();
  const created = await kube.create(pod({ initContainers: [{ name: 'migrate', image: 'migrate:1' }] }));
  const { status } = await markFailed(kube, created, { container: 'migrate' });
  expect(status).toMatchObject({
    phase: 'Pending',
    initContainerStatuses: [{ state: { waiting: { reason: 'CrashLoopBackOff' } } }],
    containerStatuses: [{ state: { waiting: { reason: 'PodInitializing' } } }],
  });
  const mended = await markReady(kube, created);
  expect([healthOf(mended).state, whyPodIsStuck(mended)]).toEqual(['ready', undefined]);
});

test.each([
  [job(), undefined, 'reached the specified backoff limit'],
  [job({ completions: 2, completionMode: 'Indexed', backoffLimitPerIndex: 1 }), undefined, 'backoff limit'],
  [job(), 'DeadlineExceeded', 'active longer than specified deadline'],
])('a Job fails for good, and can be marked twice (%#)', async (object, reason, message) => {
  const kube = await freshClient();
  await markFailed(kube, await kube.create(object), { reason });
  const marked = await markFailed(kube, object, { reason });
  expect(healthOf(marked)).toEqual({ state: 'failed', reason: expect.stringContaining(message) });
  expect(await eventsOf(kube, marked)).toContain(message);
});

test('a Deployment that was just changed is past its progress deadline, until it is marked ready', async () => {
  const kube = await freshClient();
  const web = await markReady(kube, await kube.create(deployment('web')));
  await kube.update(web, { change: (draft) => void (draft.spec.template.spec.containers[0].image = 'app:2') });
  const reason = 'Progressing is False: too slow';
  expect(healthOf(await markFailed(kube, web, { message: 'too slow' }))).toEqual({ state: 'failed', reason });
  expect(healthOf(await markReady(kube, web)).state).toBe('ready');
});

test('markFailed refuses what it cannot mark', async () => {
  const kube = await freshClient();
  const [created, web] = await Promise.all([kube.create(pod()), kube.create(deployment('web'))]);
  await expect(markFailed(kube, named(Widget, 'w'))).rejects.toThrow('it knows Pod, Job, Deployment');
  await expect(markFailed(kube, created, { reason: 'DeadlineExceeded' })).rejects.toThrow('must be "CrashLoopBackOff"');
  await expect(markFailed(kube, created, { container: 'db' })).rejects.toThrow('has no container "db"; it has app');
  await expect(markFailed(kube, created, { exitCode: 0 })).rejects.toThrow('exitCode must be');
  await expect(markFailed(kube, web, { reason: 'OOMKilled', timeoutMs: 2000 })).rejects.toThrow('its controller run?');
});

test(
  "a Pod's reason marks only the Pods of a workload's latest template",
  { timeout: 300_000, skip: lacksControllers },
  async () => {
    const plane = await startControlPlane({ controllers: ['deployment', 'replicaset', 'statefulset'] });
    onTestFinished(() => plane.stop());
    const kube = clientFor(plane.kubeconfig);
    for (const object of [deployment('web'), { ...deployment('db'), kind: 'StatefulSet' }]) {
      const labelSelector = object.spec.selector;
      await kube.create(object);
      const [old] = await waitFor(kube, Pod, { labelSelector, until: () => true });
      await markReady(kube, old);
      await kube.update(object, { change: (draft) => void (draft.spec.template.spec.containers[0].image = 'app:2') });
      await markFailed(kube, object, { reason: 'ImagePullBackOff' });
      const causes = (await kube.list(Pod, { labelSelector })).items.flatMap((each) => whyPodIsStuck(each) ?? []);
      expect(causes).toEqual([expect.stringContaining('pulling image "app:2"')]);
    }
  },
);
