// Each round has a namespace of its own, where deploys of one set overlap, die and stall, and a person rolls back.
import { setTimeout as delay } from 'node:timers/promises';

import fc from 'fast-check';
import pLimit from 'p-limit';
import { expect, onTestFinished, test } from 'vitest';

import { apply } from '../../src/entry/apply.js';
import { watch } from '../../src/entry/index.js';
import { startControlPlane } from '../../src/entry/testing.js';
import { intercepted, WRITES } from '../support/apply.js';
import { clientFor, eventually } from '../support/cluster.js';
import { lacksControllers } from '../support/controller.js';
import { ConfigMap, Deployment, deployment, named, Namespace, Pod, Secret, Service } from '../support/objects.js';
import { seeded } from '../support/properties.js';

const PART_OF = 'applyset.kubernetes.io/part-of';
const ROUNDS_AT_ONCE = 8;
/** Longer than other runs wait for one that shows no sign of life. */
const STALL_MS = 24_000;
const Endpoints = { apiVersion: 'v1', kind: 'Endpoints' };
const ReplicaSet = { apiVersion: 'apps/v1', kind: 'ReplicaSet' };
const ServiceAccount = { apiVersion: 'v1', kind: 'ServiceAccount' };
const KINDS = [ConfigMap, Deployment, Endpoints, Secret, Service, ServiceAccount];

const configured = (name, version) => [
  named(ConfigMap, `${name}-${version}`),
  deployment(name, [{ name: 'app', image: 'app', envFrom: [{ configMapRef: { name: `${name}-${version}` } }] }]),
];
const configMapOf = (workload) => workload.spec.template.spec.containers[0].envFrom[0].configMapRef.name;

/** What only some releases have, so that the set's kinds and namespaces grow and shrink. */
const EXTRAS = {
  worker: (version) => configured('worker', version),
  secret: (version) => [named(Secret, `token-${version}`)],
  account: (version) => [named(ServiceAccount, `account-${version}`)],
  endpoints: (version) => [named(Endpoints, `outside-${version}`)],
  far: (version, home) => [named(ConfigMap, `far-${version}`, { metadata: { namespace: `${home}-far` } })],
};

function manifestsOf({ version, extras }, home) {
  const service = named(Service, 'web', { spec: { clusterIP: 'None', selector: { app: 'web' } } });
  return [...configured('web', version), service, ...extras.flatMap((extra) => EXTRAS[extra](version, home))];
}

// Version 0 is the first, so some deploys go back to what another is about to prune.
const release = fc.record({ version: fc.nat(3), extras: fc.subarray(Object.keys(EXTRAS)) });
const sometimes = (arbitrary, share) =>
  fc.oneof({ arbitrary, weight: share }, { arbitrary: fc.constant(undefined), weight: 100 - share });
const deploy = fc.record({
  release,
  startMs: fc.nat(1200),
  waits: fc.constantFrom(true, true, false),
  rollsBack: fc.boolean(),
  delays: fc.array(fc.oneof(fc.constant(0), fc.nat(40), fc.nat(40), fc.nat(400)), { minLength: 7, maxLength: 13 }),
  killedAtWrite: sometimes(fc.nat(9), 30),
  stalledAtWrite: sometimes(fc.nat(9), 10),
});
const plans = fc.noBias(
  fc.record({
    serverSide: fc.boolean(),
    firstExtras: fc.subarray(Object.keys(EXTRAS)),
    deploys: fc.array(deploy, { minLength: 2, maxLength: 3 }),
    last: release,
  }),
);

class Round {
  /** Runs that have begun to prune. A rollback is covered only before that. */
  pruners = new Set();
  rollback = Promise.resolve();

  constructor(kube, plan, tally) {
    Object.assign(this, { kube, plan, tally });
    this.options = { applySet: 'set', prune: true, ...(plan.serverSide && { serverSide: true, forceConflicts: true }) };
  }

  async play() {
    const { kube, plan } = this;
    for (const name of [kube.namespace, `${kube.namespace}-far`]) await kube.create(named(Namespace, name));
    const first = manifestsOf({ version: 0, extras: plan.firstExtras }, kube.namespace);
    const outcomes = await apply(kube, first, { ...this.options, wait: true });
    const member = outcomes.find(({ object }) => object.kind === 'ConfigMap').object;
    const foreign = await this.plantForeignObjects(member);

    await Promise.all(plan.deploys.map((each) => this.deploy(each)));
    const last = manifestsOf(plan.last, kube.namespace);
    await apply(kube, last, this.options);

    const lists = [kube.namespace, `${kube.namespace}-far`].flatMap((namespace) =>
      KINDS.map((kind) => kube.list(kind, { namespace })),
    );
    const present = (await Promise.all(lists)).flatMap(({ items }) => items);
    const isForeign = (object) => foreign.some(({ metadata }) => metadata.uid === object.metadata.uid);
    const names = (objects) => objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`).sort();
    expect(names(present.filter(isForeign))).toEqual(names(foreign));
    expect(names(present.filter((object) => !isForeign(object)))).toEqual(names(last));
  }

  /** Gives all that is not a member, such as the Endpoints to which a real controller copies the Service's labels. */
  async plantForeignObjects({ metadata: { labels, annotations } }) {
    const { kube } = this;
    const parent = await kube.get(Secret, { name: 'set' });
    const owner = await kube.create(named(ServiceAccount, 'operator'));
    const ownerReferences = [{ ...ServiceAccount, name: 'operator', uid: owner.metadata.uid, controller: true }];
    const byOperator = { fieldManager: 'operator' };
    const [neighbour] = await apply(kube, [named(ConfigMap, 'neighbour')], { applySet: 'other' });
    await eventually(async () => (await kube.find(Endpoints, { name: 'web' }))?.metadata.labels[PART_OF]).toBeDefined();
    return [
      parent,
      owner,
      neighbour.object,
      await kube.get(Secret, { name: 'other' }),
      await kube.get(Endpoints, { name: 'web' }),
      await kube.create(named(ConfigMap, 'copy', { metadata: { labels, annotations } }), byOperator),
      await kube.serverSideApply(named(Secret, 'child', { metadata: { labels, ownerReferences } }), byOperator),
    ];
  }

  async deploy({ release, startMs, waits, rollsBack, delays, killedAtWrite, stalledAtWrite }) {
    const killer = new AbortController();
    const inFlight = [];
    let [calls, writes, stage, stall] = [0, 0, '', Promise.resolve()];
    const pause = () => delay(delays[calls++ % delays.length]);

    const send = async (verb, call, [target, options]) => {
      const write = WRITES.includes(verb) && !options?.dryRun ? writes++ : -1;
      // A stalled process renews nothing.
      if (target.metadata?.name === 'set') await stall;
      await pause();
      if (rollsBack && stage === 'wait') {
        rollsBack = false;
        this.rollback = this.rollback.then(() => this.rollBack());
      }
      await this.rollback;
      const reply = call();
      // The server may or may not have received the write of a run that dies.
      if (write === killedAtWrite) void pause().then(() => killer.abort('killed'));
      await Promise.allSettled([reply]);
      if (write === stalledAtWrite) stall = delay(STALL_MS).then(() => this.count('stalls'));
      await pause();
      await stall;
      return reply;
    };
    const client = intercepted(this.kube, [...WRITES, 'get', 'find', 'list'], (verb, call, ...args) => {
      inFlight.push(send(verb, call, args));
      return inFlight.at(-1);
    });
    const onProgress = (progress) => {
      stage = progress.stage;
      if (stage === 'prune') this.pruners.add(client);
    };

    await delay(startMs);
    const options = { ...this.options, wait: waits, onProgress, signal: killer.signal };
    const ending = await apply(client, manifestsOf(release, this.kube.namespace), options).then(
      () => 'finished',
      (error) => {
        if (error === 'killed') return error;
        expect(error.message).toMatch(/a newer run has taken|someone else has|it was deleted/);
        return 'overtaken';
      },
    );
    this.count(ending);
    await Promise.allSettled(inFlight);
    this.pruners.delete(client);
  }

  /** Goes back to the latest other revision that still has its ConfigMap, as `kubectl rollout undo` does. */
  async rollBack() {
    const { kube } = this;
    if (this.pruners.size > 0) return;
    const web = await kube.get(Deployment, { name: 'web' });
    const maps = (await kube.list(ConfigMap)).items.map(({ metadata }) => metadata.name);
    const revisionOf = ({ metadata }) => Number(metadata.annotations['deployment.kubernetes.io/revision']);
    const [earlier] = (await kube.list(ReplicaSet, { labelSelector: { app: 'web' } })).items
      .filter((each) => configMapOf(each) !== configMapOf(web) && maps.includes(configMapOf(each)))
      .sort((a, b) => revisionOf(b) - revisionOf(a));
    if (earlier === undefined) return;
    await kube.patch(web, {
      merge: { spec: { template: { spec: earlier.spec.template.spec } } },
      fieldManager: 'person',
    });
    this.count('rollbacks');
  }

  count(what) {
    this.tally[what]++;
  }
}

/** Calls `onEvent` for each change to a kind, anywhere, until the client is closed. */
function follow(kube, kind, onEvent) {
  const events = watch(kube, kind, { allNamespaces: true });
  void (async () => {
    for await (const event of events) onEvent(event);
  })();
}

/** Replays all changes in the order in which etcd stored them, and names each workload that ever lacked its ConfigMap. */
function starvedIn(history) {
  const [maps, needs, starved] = [new Set(), new Map(), new Set()];
  const versionOf = ({ object }) => Number(object.metadata.resourceVersion);
  for (const { type, object } of history.toSorted((a, b) => versionOf(a) - versionOf(b))) {
    const { namespace, name } = object.metadata;
    const key = `${namespace}/${name}`;
    if (type === 'DELETED') (object.kind === 'ConfigMap' ? maps : needs).delete(key);
    else if (object.kind === 'ConfigMap') maps.add(key);
    else needs.set(key, `${namespace}/${configMapOf(object)}`);
    for (const [workload, map] of needs) if (!maps.has(map)) starved.add(`${workload} lacked ${map}`);
  }
  return [...starved];
}

test(
  'overlapping deploys starve no workload, delete nothing foreign, and forget no member',
  { timeout: 7_200_000, skip: lacksControllers },
  async ({ annotate }) => {
    const plane = await startControlPlane({ controllers: ['deployment', 'replicaset', 'endpoint'] });
    onTestFinished(() => plane.stop());
    const kube = clientFor(plane.kubeconfig, { namespace: 'default', onWarning: () => {} });
    const history = [];
    for (const kind of [ConfigMap, Deployment]) follow(kube, kind, (event) => history.push(event));
    // No kubelet runs, so this starts each Pod, slowly enough for a wait to be overtaken.
    const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    follow(kube, Pod, ({ type, object }) => {
      const start = () => kube.patch(object, { subresource: 'status', merge: { status } });
      if (type === 'ADDED')
        delay(700)
          .then(start)
          .catch(() => {});
    });

    const tally = { finished: 0, overtaken: 0, killed: 0, stalls: 0, rollbacks: 0 };
    const rounds = fc.sample(plans, seeded(8));
    const faults = await pLimit(ROUNDS_AT_ONCE).map(rounds, (plan, index) =>
      new Round(kube.with({ namespace: `round-${index}` }), plan, tally).play().then(
        () => [],
        (error) => ({ index, error }),
      ),
    );
    await apply(kube, configured('end', 0));
    await eventually(() => new Set(history.map(({ object }) => object.metadata.name))).toSatisfy(
      (names) => names.has('end') && names.has('end-0'),
    );

    await annotate(`${rounds.length} rounds: ${JSON.stringify(tally)}`);
    expect({ faults: faults.flat(), starved: starvedIn(history) }).toEqual({ faults: [], starved: [] });
    expect(Math.min(tally.finished, tally.overtaken, tally.killed, tally.rollbacks)).toBeGreaterThan(0);
  },
);
