import { createClient, waitFor } from 'keelson';
import { findCondition } from 'keelson/controller';
import { Deployment } from 'keelson/kinds/apps/v1';
import { ConfigMap, Event, Service } from 'keelson/kinds/core/v1';
import { build } from 'keelson/kustomize';
import { markReady, startControlPlane } from 'keelson/testing';
import { expect, onTestFinished, test } from 'vitest';

import { Site } from './src/kinds/sites.example/v1.js';
import { runOperator } from './src/operator.js';

test('a Site gets its objects, keeps them, and says when it is ready', { timeout: 120_000 }, async () => {
  const plane = await startControlPlane({ manifests: await build('config', { cwd: import.meta.dirname }) });
  onTestFinished(() => plane.stop());
  const kube = createClient({ kubeconfig: plane.kubeconfig });

  // With the operator's own permissions, so that the RBAC rules are tested too.
  const account = kube.with({ as: 'system:serviceaccount:site-operator:site-operator', namespace: 'site-operator' });
  const stopper = new AbortController();
  const errors: Error[] = [];
  const running = runOperator(account, { signal: stopper.signal, onError: (error) => errors.push(error) });

  const site = await kube.create(Site({ metadata: { name: 'hello' }, spec: { html: '<h1>Hello</h1>', replicas: 2 } }));
  const untilReady = (status: string) =>
    waitFor(kube, site, { until: (now) => findCondition(now, 'Ready')?.status === status });
  expect(findCondition(await untilReady('False'), 'Ready')?.reason).toBe('RollingOut');
  await markReady(kube, Deployment, { name: 'hello' });
  await untilReady('True');
  await waitFor(kube, Event, { fieldSelector: 'reason=Serving', until: () => true });

  await kube.delete(Service, { name: 'hello' });
  const service = await waitFor(kube, Service, { name: 'hello', until: () => true });
  expect(service.metadata.ownerReferences).toMatchObject([{ uid: site.metadata.uid }]);

  await kube.patch(site, { merge: { spec: { html: '<h1>Goodbye</h1>' } } });
  await untilReady('False');
  expect((await kube.get(ConfigMap, { name: 'hello' })).data).toEqual({ 'index.html': '<h1>Goodbye</h1>' });

  stopper.abort();
  await running;
  expect(errors).toEqual([]);
});
