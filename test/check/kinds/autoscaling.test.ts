import { describe, expect, test } from 'vitest';

import { check } from '../../../src/entry/check.js';
import { named } from '../../support/objects.js';
import { expectVerdict } from '../../support/verdicts.js';

const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' };
const autoscaler = (spec, apiVersion = 'autoscaling/v2') =>
  named({ apiVersion, kind: 'HorizontalPodAutoscaler' }, 'a', { spec: { scaleTargetRef, maxReplicas: 2, ...spec } });
const metric = (fields) => autoscaler({ metrics: [fields] });
const cpu = (target) => metric({ type: 'Resource', resource: { name: 'cpu', target } });
const scaleUp = (rules) => autoscaler({ behavior: { scaleUp: rules } });
const both = { metric: { name: 'a' }, target: { type: 'Value', value: 1, averageValue: 1 } };

describe('a HorizontalPodAutoscaler', () => {
  test.each([
    ['no maximum', autoscaler({ maxReplicas: null }), 'spec.maxReplicas'],
    ['a minimum of zero', autoscaler({ minReplicas: 0 }), 'spec.minReplicas'],
    ['a minimum above the maximum', autoscaler({ minReplicas: 3 }), 'spec.maxReplicas'],
    [
      'a target with no group',
      autoscaler({ scaleTargetRef: { kind: 'Deployment', name: 'a' } }),
      'spec.scaleTargetRef.apiVersion',
    ],
    [
      'a target of the core group',
      autoscaler({ scaleTargetRef: { kind: 'ReplicationController', name: 'a' } }),
      undefined,
    ],
    [
      'no CPU in version 1',
      autoscaler({ targetCPUUtilizationPercentage: 0 }, 'autoscaling/v1'),
      'spec.targetCPUUtilizationPercentage',
    ],
    ['a metric of another type', metric({ type: 'Pods', external: both }), 'spec.metrics[0].pods'],
    ['a target of another type', cpu({ type: 'Value', averageUtilization: 500 }), undefined],
    ['a target with no value', cpu({ type: 'Utilization', value: 1 }), 'spec.metrics[0].resource.target'],
    [
      'two values for an object',
      metric({ type: 'Object', object: { ...both, describedObject: { kind: 'Service', name: 'a' } } }),
      undefined,
    ],
    [
      'two external values',
      metric({ type: 'External', external: both }),
      'spec.metrics[0].external.target.averageValue',
    ],
    ['the default policies', scaleUp({ stabilizationWindowSeconds: 0, tolerance: -1 }), undefined],
    ['no policies', scaleUp({ policies: [] }), 'spec.behavior.scaleUp.policies'],
    [
      'a policy with no period',
      scaleUp({ policies: [{ type: 'Pods', value: 1 }] }),
      'spec.behavior.scaleUp.policies[0].periodSeconds',
    ],
  ])('%s', (_, object, path) => expectVerdict(object, path));
});

test.each(['metrics', 'behavior'])(
  'the %s annotation is unchecked in version 1, and ignored in version 2',
  async (name) => {
    const key = `autoscaling.alpha.kubernetes.io/${name}`;
    const annotated = (apiVersion) => ({
      ...autoscaler({}, apiVersion),
      metadata: { name: 'a', annotations: { [key]: '[{"type":"Bogus"}]' } },
    });
    expect(await check([annotated('autoscaling/v1')])).toMatchObject([
      { rule: 'no-rules', path: `metadata.annotations[${key}]` },
    ]);
    expect(await expectVerdict(annotated('autoscaling/v2'), undefined)).toEqual([]);
  },
);
