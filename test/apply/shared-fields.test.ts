// Fields that the server or a controller writes too, where a plain merge of the file gives the wrong result.
import { describe, expect, test } from 'vitest';

import { diff } from '../../src/entry/apply.js';
import { scale } from '../../src/entry/operations.js';
import { applyOne, intercepted } from '../support/apply.js';
import { freshClient, uniqueName } from '../support/cluster.js';
import { definition, deployment, named, Pod, Widget } from '../support/objects.js';

const [CLIENT, SERVER] = [{}, { serverSide: true }];

/** Applies an object, and checks that the dry run agrees, and that nothing is left to do. */
async function applied(kube, object, options, read) {
  const tried = await applyOne(kube, object, { ...options, dryRun: 'server' });
  const outcome = await applyOne(kube, object, options);
  expect(read(tried.object)).toEqual(read(outcome.object));
  expect(await diff(kube, [object], options)).toEqual([]);
  return read(outcome.object);
}

describe('a service account', () => {
  const podSpec = (fields) => ({ containers: [{ name: 'app', image: 'app:1' }], ...fields });
  const { selector, template } = deployment('web').spec;
  const workload = (kind) => (fields) =>
    named({ apiVersion: 'apps/v1', kind }, 'web', {
      spec: { selector, template: { ...template, spec: podSpec(fields) } },
    });
  const cronJob = (fields) =>
    named({ apiVersion: 'batch/v1', kind: 'CronJob' }, 'web', {
      spec: {
        schedule: '@daily',
        jobTemplate: { spec: { template: { spec: podSpec({ restartPolicy: 'Never', ...fields }) } } },
      },
    });
  const web = workload('Deployment');
  const accountsOf = ({ spec }) => {
    const { serviceAccountName, serviceAccount } = (spec.jobTemplate?.spec ?? spec).template.spec;
    return [serviceAccountName, serviceAccount].filter(Boolean);
  };
  const admin = { serviceAccountName: 'admin' };

  describe.each([CLIENT, SERVER])('with %j', (options) => {
    test.each([
      [web, admin, {}, []],
      [workload('DaemonSet'), admin, {}, []],
      [cronJob, admin, {}, []],
      [web, admin, { serviceAccountName: '' }, []],
      [web, { serviceAccount: 'admin' }, {}, []],
      [web, { serviceAccount: 'admin' }, { serviceAccount: 'app' }, ['app', 'app']],
      [web, admin, { serviceAccount: 'admin' }, ['admin', 'admin']],
    ])('follows the file: %#', async (make, before, after, accounts) => {
      const kube = await freshClient();
      await applyOne(kube, make(before), options);
      const changes = await diff(kube, [make(after)], options);
      expect(/^- +serviceAccountName: admin/m.test(changes[0]?.text)).toBe(accounts[0] !== 'admin');
      expect(await applied(kube, make(after), options, accountsOf)).toEqual(accounts);
    });

    test('stays if only another writer has set it', async () => {
      const kube = await freshClient();
      await applyOne(kube, web(), options);
      await kube.patch(web(), { merge: { spec: { template: { spec: admin } } } });
      expect(await applied(kube, web(), options, accountsOf)).toEqual(['admin', 'admin']);
    });
  });

  test.each([
    [[CLIENT], SERVER],
    [[CLIENT, SERVER], SERVER],
    [[CLIENT, SERVER], CLIENT],
  ])('that was applied with %j leaves with %j', async (earlier, options) => {
    const kube = await freshClient();
    await applyOne(kube, web());
    for (const each of earlier) await applyOne(kube, web(admin), each);
    expect(accountsOf((await applyOne(kube, web(), options)).object)).toEqual([]);
  });

  test("is left alone as a Pod's default, and in a custom kind", async () => {
    const kube = await freshClient();
    await applyOne(kube, named(Pod, 'p', { spec: podSpec({ serviceAccountName: 'default' }) }));
    await applyOne(kube, named(Pod, 'p', { spec: podSpec() }));
    await applyOne(kube, named(Widget, 'w', { spec: { template: { spec: admin } } }));
    await kube.patch(named(Widget, 'w'), { merge: { spec: { template: { spec: { serviceAccount: 'theirs' } } } } });
    const { object } = await applyOne(kube, named(Widget, 'w', { spec: { template: { spec: {} } } }));
    expect(accountsOf(object)).toEqual(['theirs']);
  });
});

describe('replicas that leave the file', () => {
  const web = (replicas) => deployment('web', undefined, replicas === undefined ? {} : { replicas });
  const replicasOf = ({ spec }) => spec.replicas;

  describe.each([CLIENT, SERVER])('with %j', (options) => {
    test.each([
      [[], 1],
      [[9], 9],
      [[9, 2], 2],
    ])('after scaling to %j are %i', async (counts, left) => {
      const kube = await freshClient();
      await applyOne(kube, web(2), options);
      for (const replicas of counts) await scale(kube, web(), { replicas });
      expect(await applied(kube, web(), options, replicasOf)).toBe(left);
    });
  });

  test('are reset if they came from a create, or if the file says null', async () => {
    const kube = await freshClient();
    await kube.create(web(2), { fieldManager: 'kubectl-create' });
    await applyOne(kube, web(2));
    expect(await applied(kube, web(), CLIENT, replicasOf)).toBe(1);
    await applyOne(kube, web(2));
    await scale(kube, web(), { replicas: 9 });
    expect(replicasOf((await applyOne(kube, web(null))).object)).toBe(1);
  });

  test('stay if they are scaled between the read and the patch', async () => {
    const kube = await freshClient();
    await applyOne(kube, web(2));
    const raced = intercepted(kube, ['patch'], (_, call) => scale(kube, web(), { replicas: 9 }).then(call));
    expect(replicasOf((await applyOne(raced, web())).object)).toBe(9);
  });

  test('stay in a custom kind, at any depth, unless their part of the spec leaves', async () => {
    const kube = await freshClient();
    const counts = (replicas) => ({ replicas, size: replicas, db: { replicas }, cache: { replicas } });
    await applyOne(kube, named(Widget, 'w', { spec: counts(2) }));
    await kube.patch(named(Widget, 'w'), { merge: { spec: counts(9) } });
    const spec = await applied(kube, named(Widget, 'w', { spec: { db: {} } }), CLIENT, (widget) => widget.spec);
    expect(spec).toEqual({ replicas: 9, db: { replicas: 9 } });
  });

  test('stay under the name that a CRD scales, also in a dry run beside a change to that CRD', async () => {
    const kube = await freshClient();
    const group = `${uniqueName()}.example`;
    const pools = (...fields) => {
      const properties = Object.fromEntries(fields.map((field) => [field, { type: 'integer' }]));
      const crd = definition('Pool', group, { type: 'object', properties: { spec: { type: 'object', properties } } });
      crd.spec.versions[0].subresources.scale = { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' };
      return crd;
    };
    const pool = (spec) => named({ apiVersion: `${group}/v1`, kind: 'Pool' }, 'p', spec && { spec });
    await applyOne(kube, pools('size'));
    await applyOne(kube, pool({ size: 2 }));
    await scale(kube, pool(), { replicas: 9 });
    const changes = await diff(kube, [pools('size', 'zones'), pool({ zones: 3 })]);
    expect(changes.at(-1).object.spec).toEqual({ size: 9, zones: 3 });
    expect(await applied(kube, pool(), CLIENT, ({ spec }) => spec)).toEqual({ size: 9 });
  });
});

describe.each([
  [CLIENT, CLIENT],
  [SERVER, SERVER],
  [CLIENT, SERVER],
  [SERVER, { ...SERVER, forceConflicts: true }],
])('an aggregated role, applied with %j and then %j,', (first, then) => {
  const rulesFor = (resource) => [{ apiGroups: [''], resources: [resource], verbs: ['get'] }];
  const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { into: 'nothing' } }] };
  const rulesOf = ({ rules }) => rules ?? [];
  const newRole =
    (name = uniqueName()) =>
    (fields) =>
      named({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' }, name, fields);

  test("keeps its controller's rules, until the aggregation leaves the file", async () => {
    const [kube, role] = [await freshClient(), newRole()];
    await applyOne(kube, role({ aggregationRule, rules: [] }), first);
    await kube.serverSideApply(role({ rules: rulesFor('pods') }), { fieldManager: 'aggregator', force: true });
    for (const rules of [[], null, rulesFor('secrets'), undefined])
      expect(await applied(kube, role({ aggregationRule, rules }), then, rulesOf)).toEqual(rulesFor('pods'));
    const forced = then.serverSide ? { ...then, forceConflicts: true } : then;
    expect(await applied(kube, role({ rules: rulesFor('nodes') }), forced, rulesOf)).toEqual(rulesFor('nodes'));
  });

  test('keeps rules that its controller has had no need to write', async () => {
    const [kube, role] = [await freshClient(), newRole()];
    await applyOne(kube, role({ aggregationRule, rules: rulesFor('pods') }), first);
    expect(await applied(kube, role({ aggregationRule }), then, rulesOf)).toEqual(rulesFor('pods'));
  });
});
