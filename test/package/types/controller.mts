import { copyOf, createClient, type DeepReadonly, informer, type KubeObject, waitFor, watch } from 'keelson';
import { apply } from 'keelson/apply';
import {
  addFinalizer,
  controllerOf,
  defineController,
  findCondition,
  generationChanged,
  ownedBy,
  recordEvent,
  runController,
  runControllers,
  setCondition,
  withCondition,
  withLease,
} from 'keelson/controller';
import { Deployment } from 'keelson/kinds/apps/v1';
import { ConfigMap, Pod, Secret } from 'keelson/kinds/core/v1';
import { markReady } from 'keelson/testing';

import { exactly } from './exactly.mjs';

const kube = createClient();
const Untyped = { apiVersion: 't.example/v1', kind: 'Widget' };

// Cached objects are readonly, and every verb takes them.
const pods = await informer(kube, Pod, { indexes: { node: (pod) => pod.spec.nodeName } });
const [pod] = pods.byIndex('node', 'a');
exactly<DeepReadonly<Pod>>()(pod);
exactly<Pod>()(await kube.get(pod));
exactly<Pod>()(await kube.replace(pod));
exactly<Pod>()(await kube.replace({ ...pod, spec: { ...pod.spec, hostname: 'h' } }));
exactly<Pod>()(await kube.patch(pod, { merge: { spec: { containers: pod.spec.containers } } }));
exactly<Pod>()(await kube.update(pod, { change: (draft) => draft.metadata.finalizers?.push('a') }));
exactly<Pod>()(await kube.serverSideApply(pod, { fieldManager: 'm' }));
exactly<Pod>()(await kube.create(Pod({ metadata: { name: 'copy' }, spec: pod.spec })));
exactly<Pod>()(await waitFor(kube, pod, { until: 'ready' }));
exactly<Pod>()(await markReady(kube, pod));
exactly<Pod>()(await addFinalizer(kube, pod, { name: 'a/b' }));
exactly<string | undefined>()(controllerOf(pod)?.name);
exactly<string | undefined>()(findCondition(pod, 'Ready')?.lastProbeTime ?? undefined);
exactly<Pod>()(copyOf(pod));
await kube.delete(pod);
await apply(kube, [pod]);
await recordEvent(kube, pod, { reason: 'R', message: '', component: 'c' });
pods.get(pod.metadata);
pods.subscribe(({ type, previous }) => type === 'MODIFIED' && exactly<string>()(previous.metadata.uid));
// @ts-expect-error: readonly
pod.spec.containers[0].name = '';
// @ts-expect-error: readonly
pod.spec.containers.pop();
// @ts-expect-error: no such index
pods.byIndex('nodes', 'a');

const [untyped] = (await informer(kube, Untyped)).list();
exactly<KubeObject>()(await kube.replace(untyped));
exactly<KubeObject>()(await kube.patch(untyped, { merge: { spec: untyped.spec.any } }));
exactly<string | undefined>()(findCondition(untyped, 'Ready')?.reason);

// What is not whole cannot replace the whole.
const slim = await informer(kube, Pod, {
  transform: (whole) => ({ ...whole, status: {} }),
  indexes: { node: ({ spec }) => spec.nodeName },
});
await kube.delete(slim.list()[0]);
// @ts-expect-error: transformed
await kube.replace(slim.list()[0]);
const placed = await informer(kube, Pod, {
  transform: (each) => ({ node: each.spec.nodeName }),
  indexes: { node: (each) => each.node },
});
exactly<string | undefined>()(placed.byIndex('node', 'a')[0].node);
const names = await informer(kube, Secret, { metadataOnly: true, transform: ({ metadata }) => metadata.name });
exactly<string[]>()(names.list());
const [secret] = (await informer(kube, Secret, { metadataOnly: true })).list();
exactly<Secret>()(await kube.get(secret));
// @ts-expect-error: only the metadata
await kube.replace(secret);
// @ts-expect-error: only the metadata
for await (const { object } of watch(kube, Secret, { metadataOnly: true })) exactly<unknown>()(object.data as unknown);

exactly<Pod[]>()(
  await waitFor(kube, Pod, { labelSelector: { a: 'b' }, atLeast: 2, until: (each) => each.spec.hostPID }),
);
exactly<undefined>()(await waitFor(kube, Pod, { fieldSelector: 'a=b', until: 'deleted' }));
exactly<number>()(await withLease(kube, { name: 'l' }, async (held) => Number(held.aborted)));

await runController(kube, {
  for: Deployment,
  owns: [Pod, Untyped],
  watches: [
    { kind: ConfigMap, map: (map, { cache }) => cache.byIndex(Deployment, 'settings', map.data?.name ?? '') },
    { kind: Pod, map: ({ spec }) => (spec.hostname === undefined ? undefined : { name: spec.hostname }) },
  ],
  caches: [
    { kind: Deployment, indexes: { settings: ({ spec }) => spec.template.spec.volumes?.map(({ name }) => name) } },
    { kind: Secret },
  ],
  filter: generationChanged,
  finalizer: { name: 'a/b', cleanup: (web) => exactly<Deployment>()(web) },
  async reconcile(web, { cache }) {
    exactly<Deployment>()(web);
    exactly<DeepReadonly<Secret> | undefined>()(cache.get(Secret, { name: 's' }));
    exactly<ConfigMap>()(await kube.create(ownedBy(web, ConfigMap({ metadata: { name: 'c' } }))));
    exactly<Deployment>()(await setCondition(kube, web, { type: 'T', status: true, reason: 'R' }));
    const conditions = withCondition(web, { type: 'T', status: true, reason: 'R' });
    await kube.patch(web, { subresource: 'status', merge: { status: { conditions } } });
    if (web.spec.paused) return;
    return { requeueAfterMs: 1000 };
  },
  onReady: ({ enqueue }) => enqueue(pod),
});
await runControllers(kube, {
  controllers: [
    defineController({
      for: Pod,
      filter: ({ object }) => object.spec.hostPID === true,
      reconcile: (each) => exactly<Pod>()(each),
    }),
    defineController({ for: Untyped, reconcile: (each) => exactly<KubeObject>()(each) }),
  ],
});
// @ts-expect-error: a misspelt result
await runController(kube, { for: Pod, reconcile: () => ({ requeueAfter: 5 }) });
// @ts-expect-error: a ConfigMap has no spec
await runController(kube, { for: Pod, watches: [{ kind: ConfigMap, map: ({ spec }) => spec }], reconcile() {} });
