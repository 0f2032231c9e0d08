import { describe, expect, test } from 'vitest';

import {
  controllerOf,
  findCondition,
  ownedBy,
  recordEvent,
  setCondition,
  withCondition,
} from '../../src/entry/controller.js';
import { eventually, freshClient, uniqueName } from '../support/cluster.js';
import { started, widget } from '../support/controller.js';
import { ConfigMap, named, Namespace } from '../support/objects.js';

describe('ownedBy', () => {
  const owner = widget('a', {}, { namespace: 'shop', uid: '1' });
  const rival = widget('b', {}, { namespace: 'shop', uid: '2' });
  const child = Object.freeze(named(ConfigMap, 'c'));

  test("gives a copy in the owner's namespace, with one entry for each owner", () => {
    const owned = ownedBy(owner, ownedBy(rival, ownedBy(owner, child), { controller: false }));
    const names = { apiVersion: 't.example/v1', kind: 'Widget' };
    const controlling = { ...names, name: 'a', uid: '1', controller: true, blockOwnerDeletion: true };
    expect(owned.metadata).toEqual({
      name: 'c',
      namespace: 'shop',
      ownerReferences: [{ ...names, name: 'b', uid: '2' }, controlling],
    });
    expect([controllerOf(owned), controllerOf(child)]).toEqual([controlling, undefined]);
  });

  test('refuses what the server or the garbage collector would not honour', () => {
    expect(() => ownedBy(widget('a'), child)).toThrow('must have been read from the server');
    expect(() => ownedBy(rival, ownedBy(owner, child))).toThrow('its controller is the Widget a');
    expect(() => ownedBy(owner, named(ConfigMap, 'c', { metadata: { namespace: 'far' } }))).toThrow(
      'one is in shop, and the other in far',
    );
  });
});

describe('conditions', () => {
  const having = (conditions) => ({ metadata: { generation: 7 }, status: { conditions } });

  test('the time moves only with the status, and the others keep their place', () => {
    const lastTransitionTime = '2020-01-01T00:00:00Z';
    const before = [{ type: 'Ready', status: 'True', reason: 'Old', lastTransitionTime }, { type: 'Other' }];
    expect(withCondition(having(before), { type: 'Ready', status: true, reason: 'New' })).toEqual([
      { type: 'Ready', status: 'True', reason: 'New', message: '', lastTransitionTime, observedGeneration: 7 },
      { type: 'Other' },
    ]);
    const [changed] = withCondition(having(before), { type: 'Ready', status: false, reason: 'New' });
    expect(changed.lastTransitionTime > '2024' && changed.lastTransitionTime).toMatch(/T\d\d:\d\d:\d\dZ$/);
    expect(() => withCondition(having([]), { type: 'Ready', status: 'true', reason: 'R' })).toThrow('status must be');
    expect(() => withCondition(having([]), { type: 'Ready', status: true })).toThrow(
      'needs a type, a status and a reason',
    );
  });

  test('are written only when they change, for the generation that was seen', async () => {
    const kube = await freshClient();
    const seen = await kube.create(widget('a'));
    await kube.patch(seen, { merge: { spec: { n: 1 } } });
    await kube.patch(seen, { subresource: 'status', merge: { status: { kept: true } } });
    const set = (type) => setCondition(kube, seen, { type, status: true, reason: 'Done' });
    await Promise.all([set('Ready'), set('Synced')]);
    const after = await kube.get(seen);
    expect([
      after.status.kept,
      after.status.conditions.length,
      findCondition(after, 'Ready').observedGeneration,
    ]).toEqual([true, 2, 1]);
    expect(await set('Ready')).toEqual(after);
  });
});

describe('Events', () => {
  const Event = { apiVersion: 'events.k8s.io/v1', kind: 'Event' };

  test('a repeat raises the count, and a failure does not fail the reconcile', async () => {
    const kube = await freshClient();
    const { metadata } = await kube.create(widget('a'));
    let runs = 0;
    const reconcile = async (_, context) => {
      const event = { type: 'Warning', reason: 'Stuck', message: 'no room' };
      await Promise.all([event, event, event, { ...event, message: 'é'.repeat(600) }, {}].map(context.recordEvent));
      runs++;
    };
    const { errors } = started(kube, { name: 'widgets', reconcile });
    await eventually(() => runs).toBe(1);
    const events = (await kube.list(Event)).items.toSorted((a, b) => a.note.length - b.note.length);
    const common = {
      type: 'Warning',
      reason: 'Stuck',
      reportingController: 'widgets',
      regarding: { kind: 'Widget', uid: metadata.uid },
    };
    expect(events).toMatchObject([
      { ...common, note: 'no room', deprecatedCount: 3 },
      { ...common, note: 'é'.repeat(512), deprecatedCount: 1 },
    ]);
    expect(errors).toEqual(['a: an Event needs a reason, a message and a component']);
  });

  test('are passed over in a namespace that is being deleted', async () => {
    const kube = await freshClient();
    const a = await kube.create(widget('a'));
    await kube.delete(Namespace, { name: kube.namespace });
    await eventually(() => kube.create(widget('b'), { dryRun: true }).catch(({ code }) => code)).toBe(403);
    await recordEvent(kube, a, { reason: 'Seen', message: '', component: 'test' });
    expect((await kube.list(Event)).items).toEqual([]);
  });

  test('can be about a cluster-scoped object with any name', async () => {
    const kube = await freshClient();
    const role = await kube.create(
      named({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' }, `${uniqueName()}:É${'x'.repeat(240)}`),
    );
    await recordEvent(kube, role, { reason: 'Seen', message: '', component: 'test' });
    const { items } = await kube.list(Event, {
      namespace: 'default',
      fieldSelector: `regarding.uid=${role.metadata.uid}`,
    });
    expect(items).toMatchObject([{ type: 'Normal', reason: 'Seen' }]);
  });
});
