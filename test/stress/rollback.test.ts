// Each round has a namespace of its own, where a random release follows a good one, fails somewhere, and is rolled back
// while other writers change the same objects.
import { setTimeout as delay } from 'node:timers/promises';

import fc from 'fast-check';
import pLimit from 'p-limit';
import { expect, onTestFinished, test } from 'vitest';

import { ApiError } from '../../src/core/errors.js';
import { apply, diff } from '../../src/entry/apply.js';
import { watch } from '../../src/entry/index.js';
import { markFailed, markReady, startControlPlane } from '../../src/entry/testing.js';
import { intercepted } from '../support/apply.js';
import { clientFor, eventually, failureOf } from '../support/cluster.js';
import { lacksControllers } from '../support/controller.js';
import {
  ConfigMap,
  definition,
  Deployment,
  named,
  Namespace,
  Pod,
  Secret,
  Service,
  Widget,
} from '../support/objects.js';
import { seeded } from '../support/properties.js';

const ROUNDS_AT_ONCE = 6;
const StatefulSet = { apiVersion: 'apps/v1', kind: 'StatefulSet' };
const Job = { apiVersion: 'batch/v1', kind: 'Job' };
const BROKEN = 'app:broken';

const entries = fc.dictionary(fc.constantFrom('a', 'b', 'c', 'd'), fc.constantFrom('1', '2', '3'), {
  noNullPrototype: true,
});
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const workload = fc.record({
  tag: fc.nat(2),
  env: fc.shuffledSubarray(['A', 'B', 'C', 'D']),
  args: optional(fc.subarray(['-x', '-y'], { minLength: 1 })),
  labels: entries,
  probePort: optional(fc.constantFrom(80, 81)),
  cpu: optional(fc.constantFrom('100m', '200m')),
  hasSidecar: fc.boolean(),
  generated: fc.nat(1),
});
const release = fc.record({
  web: workload,
  worker: optional(workload),
  db: optional(workload),
  settings: entries,
  secret: optional(entries),
  ports: fc.shuffledSubarray([80, 443, 9000], { minLength: 1 }),
  parts: optional(fc.shuffledSubarray(['x', 'y', 'z'])),
});
const plans = fc.noBias(
  fc.record({
    old: release,
    next: release,
    serverSide: fc.boolean(),
    inSet: fc.boolean(),
    inWaves: fc.boolean(),
    fault: fc.constantFrom('refused', 'interrupted', 'failed Job', 'crash', 'crash'),
    faultAt: fc.nat(),
    othersAt: fc.array(fc.nat(14), { minLength: 5, maxLength: 5 }),
  }),
);

function workloadOf(kind, name, { tag, env, args, labels, probePort, cpu, hasSidecar, generated }, image) {
  const app = {
    name: 'app',
    image: image ?? `app:${tag}`,
    args,
    env: env.map((each) => ({ name: each, value: `${each}${tag}` })),
    envFrom: [{ configMapRef: { name: `${name}-${generated}` } }],
    readinessProbe: probePort && { httpGet: { port: probePort } },
    resources: cpu && { requests: { cpu } },
  };
  const containers = hasSidecar ? [app, { name: 'sidecar', image: 'sidecar' }] : [app];
  const template = { metadata: { labels: { ...labels, app: name } }, spec: { containers } };
  return [
    named(ConfigMap, `${name}-${generated}`),
    named(kind, name, { metadata: { labels }, spec: { selector: { matchLabels: { app: name } }, template } }),
  ];
}

function manifestsOf({ web, worker, db, settings, secret, ports, parts }, broken) {
  const workloads = [
    [Deployment, 'web', web],
    [Deployment, 'worker', worker],
    [StatefulSet, 'db', db],
  ].filter(([, , fields]) => fields !== undefined);
  const inWave = (object, wave) => ({
    ...object,
    metadata: { ...object.metadata, annotations: { 'argocd.argoproj.io/sync-wave': String(wave) } },
  });
  return [
    named(ConfigMap, 'settings', { data: { ...settings, always: 'there' } }),
    ...(secret ? [named(Secret, 'token', { stringData: secret })] : []),
    named(Service, 'web', { spec: { clusterIP: 'None', ports: ports.map((port) => ({ name: `p${port}`, port })) } }),
    ...(parts ? [named(Widget, 'w', { spec: { parts: parts.map((name) => ({ name })) } })] : []),
    ...workloads.flatMap(([kind, name, fields], index) =>
      workloadOf(kind, name, fields, index === broken % workloads.length ? BROKEN : undefined).map((each) =>
        inWave(each, index),
      ),
    ),
  ];
}

/** What other writers do, each with the way to see afterwards that it is still there. */
const theirs = { fieldManager: 'other' };
const web = named(Deployment, 'web');
const OTHERS = [
  [web, { subresource: 'scale', merge: { spec: { replicas: 2 } } }, ({ spec }) => spec.replicas === 2],
  [web, { merge: { metadata: { labels: { team: 'x' } } } }, ({ metadata }) => metadata.labels?.team === 'x'],
  [
    web,
    { strategic: { spec: { template: { spec: { containers: [{ name: 'app', ports: [{ containerPort: 7 }] }] } } } } },
    ({ spec }) => spec.template.spec.containers.find(({ name }) => name === 'app').ports?.[0].containerPort === 7,
  ],
  [named(ConfigMap, 'settings'), { merge: { data: { theirs: 'x' } } }, ({ data }) => data.theirs === 'x'],
  [
    named(Service, 'web'),
    { merge: { metadata: { annotations: { dns: 'x' } } } },
    ({ metadata }) => metadata.annotations.dns === 'x',
  ],
];

async function playRound(kube, { old, next, serverSide, inSet, inWaves, fault, faultAt, othersAt }, tally) {
  const options = { serverSide, ...(inSet && { applySet: 'set', prune: true }), ...(inWaves && { order: 'waves' }) };
  await kube.create(named(Namespace, kube.namespace));
  const before = manifestsOf(old, NaN);
  await apply(kube, before, { ...options, wait: true });

  const isCrash = fault === 'crash';
  const input = manifestsOf(next, isCrash ? faultAt : NaN);
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'app', image: BROKEN }] } };
  if (fault === 'failed Job') input.push(named(Job, 'migrate', { spec: { backoffLimit: 0, template } }));
  // This object is new in each round, so a fault that is placed at it always happens.
  input.push(
    named(ConfigMap, 'marker', { metadata: { annotations: { 'argocd.argoproj.io/sync-wave': String(faultAt % 3) } } }),
  );

  const interrupt = new AbortController();
  const pending = new Map(OTHERS.map((other, index) => [other, othersAt[index]]));
  const letOthersWrite = async (step) => {
    const due = [...pending].filter(([other, at]) => at <= step && pending.delete(other));
    for (const [[target, patch]] of due) await kube.patch(target, { ...patch, ...theirs });
  };
  let writes = 0;
  const client = intercepted(kube, ['create', 'patch', 'serverSideApply', 'delete'], async (_, call, target, sent) => {
    if (sent?.dryRun) return call();
    await letOthersWrite(writes++);
    if (target.metadata.name === 'marker' && fault === 'interrupted') interrupt.abort();
    if (target.metadata.name === 'marker' && fault === 'refused')
      throw new ApiError({ status: 'Failure', code: 403, reason: 'Forbidden', message: 'denied by a policy' });
    return call();
  });
  // A crash loop never fails by itself. The limit is generous, since the rollback's wait gets the same.
  const stopCrashes = ({ stage, waitingFor, rollback }) => {
    if (isCrash && stage === 'wait' && !rollback && waitingFor) void delay(3000).then(() => interrupt.abort());
  };
  const rollback = { interrupt: interrupt.signal };
  const error = await failureOf(
    apply(client, input, { ...options, rollback, wait: { timeoutMs: 120_000 }, onProgress: stopCrashes }),
  );
  await letOthersWrite(Infinity);

  const { outcomes, unready } = error.rollback;
  for (const key of [fault, ...outcomes.map(({ action }) => action)]) tally[key] = (tally[key] ?? 0) + 1;
  const isData = ({ kind }) => kind === 'Job' || kind === 'Widget';
  expect(
    outcomes.filter(({ action, object }) => action === 'failed' || (action === 'kept' && !isData(object))),
  ).toEqual([]);
  expect(unready).toEqual([]);
  const changes = await diff(kube, before, options);
  expect(
    changes.filter(({ action, object }) => action !== 'pruned' || !isData(object)).map(({ text }) => text),
  ).toEqual([]);
  for (const [target, patch, isThere] of OTHERS)
    expect(isThere(await kube.get(target)), JSON.stringify(patch)).toBe(true);
  const wasThere = ({ kind, metadata }) =>
    before.some((each) => each.kind === kind && each.metadata.name === metadata.name);
  for (const object of input.filter((each) => !wasThere(each) && !isData(each)))
    expect(await kube.find(object)).toBeUndefined();
}

/** No kubelet runs, so this starts each Pod, or crashes one with the broken image. */
async function runPods(kube) {
  for await (const { type, object: pod } of watch(kube, Pod, { allNamespaces: true })) {
    if (type !== 'ADDED') continue;
    const isBroken = pod.spec.containers.some(({ image }) => image === BROKEN);
    (isBroken ? markFailed(kube, pod) : markReady(kube, pod)).catch(() => {});
  }
}

test(
  "after a rollback the old input has no diff, and no other writer's field is lost",
  { timeout: 7_200_000, skip: lacksControllers },
  async ({ annotate }) => {
    const plane = await startControlPlane({ controllers: ['deployment', 'replicaset', 'statefulset', 'job'] });
    onTestFinished(() => plane.stop());
    const kube = clientFor(plane.kubeconfig, { namespace: 'default', onWarning: () => {} });
    await apply(kube, [definition(Widget.kind, 't.example')]);
    void runPods(kube);

    const tally = {};
    const rounds = fc.sample(plans, seeded(8));
    const faults = await pLimit(ROUNDS_AT_ONCE).map(rounds, (plan, index) =>
      playRound(kube.with({ namespace: `round-${index}` }), plan, tally).then(
        () => [],
        (error) => ({ index, plan: JSON.stringify(plan), message: error.message, actual: error.actual }),
      ),
    );
    await annotate(`${rounds.length} rounds: ${JSON.stringify(tally)}`);
    expect(faults.flat()).toEqual([]);
    expect(Math.min(tally.restored, tally.deleted)).toBeGreaterThan(0);
  },
);

test(
  'a StatefulSet comes back, though its controller would wait for the broken Pod',
  { skip: lacksControllers },
  async () => {
    const plane = await startControlPlane({ controllers: ['statefulset'] });
    onTestFinished(() => plane.stop());
    const kube = clientFor(plane.kubeconfig, { namespace: 'default', onWarning: () => {} });
    void runPods(kube);
    const db = (image) => workloadOf(StatefulSet, 'db', { env: [], labels: {}, generated: 0 }, image);
    const imagesOfPods = async () => (await kube.list(Pod)).items.map(({ spec }) => spec.containers[0].image);
    await apply(kube, db('app:1'), { wait: true });

    const interrupt = new AbortController();
    const ended = failureOf(
      apply(kube, db(BROKEN), { rollback: { interrupt: interrupt.signal }, wait: { timeoutMs: 30_000 } }),
    );
    await eventually(imagesOfPods).toEqual([BROKEN]);
    interrupt.abort();
    expect([(await ended).rollback.unready, await imagesOfPods()]).toEqual([[], ['app:1']]);
  },
);
