import { expect, test } from 'vitest';

import { healthOf, whyNotReady } from '../../src/entry/index.js';
import { reported } from './reported.js';

const kiln = (status, rest) => reported('Kiln.t.example', status, rest);
const UNSEEN = 'its controller has not seen the latest change';
const ended = { completionTime: '2025-01-01T00:00:00Z' };

test.each([
  [undefined, 'unknown', 'it has no status'],
  [{ cone: 6, observedGeneration: 2 }, 'unknown', 'it has no status that keelson can read'],
  ['Glazed=True UpdateAvailable=False', 'unknown', 'it has no status that keelson can read'],

  ['Ready=True', 'ready', 'Ready is True'],
  ['Ready=False/NoFuel', 'progressing', 'Ready is False: NoFuel'],
  ['Ready=False Ready=True', 'ready', 'Ready is True'],
  ['Ready=True BackupFailed=True DoorReady=False', 'ready', 'Ready is True'],
  ['Ready=True Synced=False/ReconcileError', 'progressing', 'Synced is False: ReconcileError'],
  ['Ready=True Reconciling=True', 'progressing', 'Reconciling is True'],
  ['Ready=True Degraded=True', 'progressing', 'Degraded is True'],
  ['Available=True Progressing=False Degraded=False', 'ready', 'Available is True'],
  ['Available=True Progressing=True/NewReplicaSetAvailable', 'ready', 'Available is True'],
  ['Available=True Progressing=True/ReplicaSetUpdated', 'progressing', 'Progressing is True: ReplicaSetUpdated'],
  ['DoorReady=True FuelAvailable=False', 'progressing', 'FuelAvailable is False'],
  ['DoorReady=True NoWarnings=False', 'ready', 'DoorReady is True'],
  ['DoorReady=True SyncFailed=True', 'progressing', 'SyncFailed is True'],
  ['Glazed=False/GlazeError', 'progressing', 'Glazed is False: GlazeError'],
  ['Degraded=False', 'ready', 'Degraded is False'],
  [{ conditions: { Ready: { status: false, message: 'cold' } } }, 'progressing', 'Ready is False: cold'],
  [
    { shelves: [{ conditions: 'Accepted=True' }, { conditions: 'Accepted=False' }] },
    'progressing',
    'Accepted is False',
  ],

  [{ phase: 'Running' }, 'ready', 'its phase is Running'],
  [{ state: 'NOT_READY' }, 'progressing', 'its state is NOT_READY'],
  [{ phase: 'Cooling' }, 'progressing', 'its phase is Cooling'],
  [{ phase: 'Ready', health: { status: 'red' } }, 'progressing', 'its health.status is red'],
  [{ phase: 'Upgrading', conditions: 'Ready=True' }, 'progressing', 'its phase is Upgrading'],
  [{ phase: 'Failed', message: 'no gas' }, 'progressing', 'its phase is Failed: no gas'],
  [{ burnerState: 'Pending', lastState: 'Ready' }, 'progressing', 'its burnerState is Pending'],
  [{ burner: { state: 'Error' } }, 'progressing', 'its burner.state is Error'],
  [{ burner: { state: 'Ready' }, lastRun: { state: 'Error' } }, 'unknown', 'it has no status that keelson can read'],
  [{ ready: true }, 'ready', 'its ready field is true'],
  [{ ready: false, error: { message: 'no gas' } }, 'progressing', 'it reports an error: no gas'],
  [{ replicas: 3, readyReplicas: 1 }, 'progressing', '1 of 3 replicas are ready'],
  [{ ready: '1/3' }, 'progressing', '1 of 3 replicas are ready'],
  [{ desiredNodes: 2, readyNodes: 2 }, 'ready', 'its nodes are ready'],

  ['Stalled=True/BadRegion', 'failed', 'Stalled is True: BadRegion'],
  ['Progressing=False/ProgressDeadlineExceeded@2', 'failed', 'Progressing is False: ProgressDeadlineExceeded'],
  [{ phase: 'Failed', observedGeneration: 2, ...ended }, 'failed', 'its phase is Failed'],
  // Without a generation, this failure may be that of the spec before.
  [{ phase: 'Failed', ...ended }, 'progressing', 'its phase is Failed'],

  [{ observedGeneration: 1, conditions: 'Ready=True' }, 'progressing', UNSEEN],
  [{ observedGeneration: '1', conditions: 'Stalled=True' }, 'progressing', UNSEEN],
  [{ lastAppliedGeneration: 1n, phase: 'Ready' }, 'progressing', UNSEEN],
  ['Stalled=True@1', 'progressing', UNSEEN],
  ['Stalled=True@1 Ready=False@1', 'progressing', UNSEEN],
  [{ phase: 'Running', conditions: 'Synced=True@1' }, 'progressing', UNSEEN],
  ['Stalled=True@1 Ready=True@2', 'ready', 'Ready is True'],
  [{ observedGeneration: 1, conditions: 'Ready=False/NoFuel@2' }, 'progressing', 'Ready is False: NoFuel'],
  [{ observedGeneration: '7f9c', conditions: 'Ready=True' }, 'ready', 'Ready is True'],
])('an unfamiliar kind with the status %o is %s', (status, state, reason) => {
  expect(healthOf(kiln(status))).toEqual({ state, reason });
});

test('an object that is being deleted is not ready', () => {
  const object = kiln('Ready=True', { deletionTimestamp: ended.completionTime });
  expect(healthOf(object)).toEqual({ state: 'progressing', reason: 'it is being deleted' });
});

test('whyNotReady passes what is unknown, unless a Ready condition is due', () => {
  const due = { getsReadyCondition: true };
  for (const object of [kiln(), kiln({ phase: 'Running' })]) {
    expect(whyNotReady(object)).toBeUndefined();
    expect(whyNotReady(object, due)).toEqual({ reason: 'it has no Ready condition yet' });
  }
  expect(whyNotReady(kiln('Stalled=True'), due)).toEqual({ reason: 'Stalled is True', failed: true });
  const oci = reported(
    'HelmRepository.source.toolkit.fluxcd.io',
    { observedGeneration: -1 },
    { spec: { type: 'oci' } },
  );
  expect(whyNotReady(oci, due)).toBeUndefined();
});
