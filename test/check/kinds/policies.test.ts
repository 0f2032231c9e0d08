import { describe, test } from 'vitest';

import { uniqueName } from '../../support/cluster.js';
import { Lease, named } from '../../support/objects.js';
import { expectVerdict } from '../../support/verdicts.js';

const GPU = 'a.example/gpu';

describe('a PodDisruptionBudget', () => {
  const budget = (spec, name = 'a') => named({ apiVersion: 'policy/v1', kind: 'PodDisruptionBudget' }, name, { spec });

  test.each([
    ['no budget, and any name', budget({}, 'A_b'), undefined],
    ['both budgets', budget({ minAvailable: 0, maxUnavailable: 0 }), 'spec.maxUnavailable'],
    ['a quoted number', budget({ minAvailable: '1' }), 'spec.minAvailable'],
    ['more than all', budget({ maxUnavailable: '101%' }), 'spec.maxUnavailable'],
    ['another eviction policy', budget({ unhealthyPodEvictionPolicy: 'Always' }), 'spec.unhealthyPodEvictionPolicy'],
  ])('%s', (_, object, path) => expectVerdict(object, path));
});

describe('a ResourceQuota', () => {
  const quota = (spec) => named({ apiVersion: 'v1', kind: 'ResourceQuota' }, 'a', { spec });
  const selecting = (...matchExpressions) => quota({ scopeSelector: { matchExpressions } });

  test.each([
    [
      'all sorts of resources',
      quota({ hard: { 'count/jobs.batch': 1, 'requests.hugepages-2Mi': 1, [`requests.${GPU}`]: 0.5 } }),
      undefined,
    ],
    ['a count with no prefix', quota({ hard: { deployments: 1 } }), 'spec.hard.deployments'],
    ['storage with no prefix', quota({ hard: { storage: 1 } }), 'spec.hard.storage'],
    ['half a Service', quota({ hard: { services: 0.5 } }), 'spec.hard.services'],
    ['half a Job', quota({ hard: { 'count/jobs.batch': 0.5 } }), 'spec.hard[count/jobs.batch]'],
    ['CPU for best effort', quota({ hard: { cpu: 1 }, scopes: ['BestEffort'] }), 'spec.hard.cpu'],
    ['an extended resource for best effort', quota({ hard: { pods: 1, [GPU]: 1 }, scopes: ['BestEffort'] }), undefined],
    ['storage for a class', quota({ hard: { 'requests.storage': 1 }, scopes: ['VolumeAttributesClass'] }), undefined],
    ['opposite scopes', quota({ scopes: ['Terminating', 'NotTerminating'] }), 'spec.scopes[1]'],
    [
      'a scope with values',
      selecting({ scopeName: 'BestEffort', operator: 'In', values: ['a'] }),
      'spec.scopeSelector.matchExpressions[0].operator',
    ],
    [
      'a class with no values',
      selecting({ scopeName: 'PriorityClass', operator: 'In' }),
      'spec.scopeSelector.matchExpressions[0].values',
    ],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test.each([
    ['reorders its scopes', ['Terminating', 'BestEffort'], undefined],
    ['loses a scope', ['BestEffort'], 'spec.scopes'],
  ])('%s', (_, scopes, path) =>
    expectVerdict(quota({ scopes }), path, { old: quota({ scopes: ['BestEffort', 'Terminating'] }) }),
  );
});

describe('a LimitRange', () => {
  const range = (...limits) =>
    named({ apiVersion: 'v1', kind: 'LimitRange' }, 'a', {
      spec: { limits: limits.map((limit) => ({ type: 'Container', ...limit })) },
    });
  const cpu = (amounts) =>
    range(Object.fromEntries(Object.entries(amounts).map(([bound, amount]) => [bound, { cpu: amount }])));

  test.each([
    [
      'amounts in order',
      cpu({ min: '500m', defaultRequest: 1, default: 1, max: 2, maxLimitRequestRatio: 4 }),
      undefined,
    ],
    ['amounts that round to the same', cpu({ min: '900u', max: '100u' }), undefined],
    ['a minimum above the maximum', cpu({ min: 2, max: 1 }), 'spec.limits[0].min.cpu'],
    ['a request above the limit', cpu({ defaultRequest: 2, default: 1 }), 'spec.limits[0].defaultRequest.cpu'],
    ['a ratio past 64 bits', cpu({ min: 1, max: 2, maxLimitRequestRatio: '100E' }), undefined],
    ['a ratio below one', cpu({ maxLimitRequestRatio: 0.5 }), 'spec.limits[0].maxLimitRequestRatio.cpu'],
    [
      'a ratio out of reach',
      cpu({ min: 1, max: 2, maxLimitRequestRatio: 3 }),
      'spec.limits[0].maxLimitRequestRatio.cpu',
    ],
    [
      'a GPU below its limit',
      range({ max: { [GPU]: 2 }, defaultRequest: { [GPU]: 1 } }),
      `spec.limits[0].defaultRequest[${GPU}]`,
    ],
    ['storage for a container', range({ max: { storage: 1 } }), 'spec.limits[0].max.storage'],
    ['a default for a Pod', range({ type: 'Pod', default: { cpu: 1 } }), 'spec.limits[0].default'],
    ['no size for a claim', range({ type: 'PersistentVolumeClaim' }), 'spec.limits[0]'],
    ['a type twice', range({}, {}), 'spec.limits[1].type'],
    ['a type of its own', range({ type: 'a.example/Image', max: { storage: -1 } }), undefined],
  ])('%s', (_, object, path) => expectVerdict(object, path));
});

describe('scheduling', () => {
  const priority = (fields, name = 'a') =>
    named({ apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass' }, name, fields);
  const runtime = (fields, name = 'a') =>
    named({ apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass' }, name, { handler: 'a', ...fields });
  const toleration = { key: 'a', operator: 'Exists', effect: 'NoExecute' };

  test.each([
    ['the highest priority', priority({ value: 1e9 }), undefined],
    ['a higher priority', priority({ value: 1e9 + 1 }), 'value'],
    ['a name of the system', priority({}, 'system-a'), 'metadata.name'],
    ['a class of the system', priority({ value: 2e9 }, 'system-cluster-critical'), undefined],
    ['a class of the system with another value', priority({ value: 2e9 }, 'system-node-critical'), 'value'],
    ['a handler with a dot', runtime({ handler: 'a.b' }), 'handler'],
    ['a negative overhead', runtime({ overhead: { podFixed: { cpu: -1 } } }), 'overhead.podFixed.cpu'],
    [
      'a toleration twice',
      runtime({ scheduling: { tolerations: [toleration, { ...toleration, tolerationSeconds: 1 }] } }),
      'scheduling.tolerations[1]',
    ],
    ['a Lease for no time', named(Lease, 'a', { spec: { leaseDurationSeconds: 0 } }), 'spec.leaseDurationSeconds'],
    [
      'a Lease with fields that the server drops',
      named(Lease, 'a', { spec: { strategy: '!', preferredHolder: 'a' } }),
      undefined,
    ],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test.each([
    [
      'a priority spells out its default',
      priority,
      { preemptionPolicy: 'PreemptLowerPriority', description: 'a' },
      undefined,
    ],
    ['a priority changes', priority, { value: 1 }, 'value'],
    ['a handler changes', runtime, { handler: 'b' }, 'handler'],
  ])('%s', (_, make, change, path) => {
    const name = uniqueName();
    return expectVerdict(make(change, name), path, { old: make({}, name) });
  });
});
