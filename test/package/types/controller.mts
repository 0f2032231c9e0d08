import { copyOf, createClient, type DeepReadonly, informer, type KubeObject, waitFor, watch } from 'keelson';
import { apply } from 'keelson/apply';
import {
  addFinalizer,
  controllerOf,
  type ControllerSpec,
  defineController,
  findCondition,
  generationChanged,
  ownedBy,
  type Reconcile,
  type ReconcileContext,
  recordEvent,
  runController,
  runControllers,
  setCondition,
  withCondition,
  withLease,
} from 'keelson/controller';
import { Deployment } from 'keelson/kinds/apps/v1';
import { ConfigMap, Pod, Secret } from 'keelson/kinds/core/v1';
import { markReady, reconcileOnce } from 'keelson/testing';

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

// Children come back with their types, and the status has the kind's.
const sites = defineController({
  for: Deployment,
  owns: [Secret, Untyped, { kind: Pod, optional: true, filter: ({ object }) => object.spec.hostPID === true }],
  watches: [{ kind: ConfigMap, filter: ({ object }) => object.immutable === true, map: ({ metadata }) => metadata }],
  references: [{ kind: Secret, names: (web) => web.spec.template.spec.imagePullSecrets?.map(({ name }) => name) }],
  finalizer: { name: 'a/b', cleanup: (_, { status }) => status.set({ replicas: 0 }) },
  async reconcile(web, { applyChildren, status }) {
    const metadata = { name: 'c' };
    const children = await applyChildren([
      Secret({ metadata }),
      web.spec.paused && ConfigMap({ metadata }),
      { ...Untyped, metadata, spec: {} },
    ]);
    exactly<[Secret, ConfigMap | undefined, KubeObject]>()(children);
    exactly<Secret[]>()(await applyChildren(['a'].map((name) => Secret({ metadata: { name } }))));
    status.set({ replicas: 1, readyReplicas: undefined, collisionCount: null });
    // @ts-expect-error: a misspelt field
    status.set({ replica: 1 });
    // @ts-expect-error: the wrong type
    status.set({ replicas: '1' });
  },
});
const web = await kube.get(Deployment, { name: 'web' });
exactly<Deployment | undefined>()((await reconcileOnce(kube, sites, web)).object);
await reconcileOnce(kube, { for: Deployment, reconcile: (each) => exactly<Deployment>()(each) }, web);
defineController({ for: Untyped, reconcile: (_, { status }) => status.set({ any: 1 }) });
// @ts-expect-error: a ConfigMap has no status
defineController({ for: ConfigMap, reconcile: (_, { status }) => status.set({ any: 1 }) });
// @ts-expect-error: a ConfigMap has no spec
defineController({ for: Pod, owns: [{ kind: ConfigMap, filter: ({ object }) => object.spec }], reconcile() {} });

// A context that is built by hand needs neither.
declare const cache: ReconcileContext['cache'];
const reconcile: Reconcile<Deployment> = () => {};
const spec: ControllerSpec<Deployment, []> = { for: Deployment, owns: [Pod], reconcile };
await spec.reconcile(web, { cache, kube, signal: kube.closed, recordEvent: async () => {} });
await runController(kube, spec);
await runController<Deployment>(kube, { for: Deployment, owns: [Pod, Secret], reconcile });
defineController(spec);
