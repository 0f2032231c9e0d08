// What a table of verdicts does not show: admission, warnings, older versions and the words of a finding.
import { describe, expect, test } from 'vitest';

import { check } from '../../../src/check/check.js';
import { isTimeZone } from '../../../src/check/kinds/workloads/time-zone.js';
import { fieldAt, parseFieldPath } from '../../../src/core/json/field-path.js';
import { freshClient } from '../../support/cluster.js';
import { expectVerdict } from '../../support/verdicts.js';
import { changed, CRON_JOB, DEPLOYMENT, JOB, POD, STATEFUL_SET } from './tables.js';

const findingsOf = async (object, options = {}) =>
  (await check([object], options)).map(({ severity, path }) => `${severity} ${path}`);

describe('admission', () => {
  test.each([
    ['priority: 5', 'spec.priority'],
    ['priorityClassName: system-node-critical, priority: 2000000000', 'spec.priority'],
    ['priorityClassName: system-critical', 'spec.priorityClassName'],
    ['preemptionPolicy: Never', 'spec.preemptionPolicy'],
    ['overhead: {}', 'spec.overhead'],
  ])('refuses a Pod with %s', async (fields, path) => {
    expect(await expectVerdict(changed(POD, 'spec', fields), path)).toHaveLength(1);
  });

  test.each(['priority: 0', 'priorityClassName: system-node-critical, priority: 2000001000'])(
    'accepts a Pod with %s',
    (fields) => expectVerdict(changed(POD, 'spec', fields), undefined),
  );

  test('leaves open what depends on the classes of a cluster', async () => {
    const fields =
      'priorityClassName: batch, priority: 5, preemptionPolicy: Never, runtimeClassName: vm, overhead: {cpu: 1}';
    expect(await findingsOf(changed(POD, 'spec', fields))).toEqual([]);
  });

  test("takes a projected token in a Pod that will get the namespace's default ServiceAccount", async () => {
    const volumes = 'volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: a}}]}}]';
    expect(await findingsOf(changed(POD, 'spec', `serviceAccountName: null, ${volumes}`))).toEqual([]);
  });
});

test('a volume with a source and no name has one error', async () => {
  const pod = changed(POD, 'spec', 'volumes: [{configMap: {name: a}}]');
  expect(await findingsOf(pod)).toEqual(['error spec.volumes[0].name']);
});

test.each([
  [changed(POD, 'spec', 'volumes: [{name: a, image: {reference: a}}]'), 'spec.volumes[0]'],
  [changed(POD, 'spec', 'hostnameOverride: a'), 'spec.hostnameOverride'],
  [
    changed(JOB, 'spec.template.spec.containers.0', 'restartPolicy: Never'),
    'spec.template.spec.containers[0].restartPolicy',
  ],
  [
    changed(STATEFUL_SET, 'spec.updateStrategy', 'rollingUpdate: {maxUnavailable: 2}'),
    'spec.updateStrategy.rollingUpdate.maxUnavailable',
  ],
])('warns of a field that the server drops: $1', async (object, path) => {
  expect(await findingsOf(object)).toEqual([`warning ${path}`]);
  expect(fieldAt(object, parseFieldPath(path))).toBeDefined();
  expect(
    fieldAt(await (await freshClient()).create(object, { dryRun: 'server' }), parseFieldPath(path)),
  ).toBeUndefined();
});

// Each row has the last version that gives one finding, and the finding of the next version, as their servers judge.
test.each([
  [changed(POD, 'spec.containers.0', 'env: [{name: 1A}]'), 31, 'error', undefined],
  [changed(POD, 'spec.containers.0', 'lifecycle: {preStop: {sleep: {seconds: 0}}}'), 32, 'error', undefined],
  [changed(POD, 'spec.containers.0', 'restartPolicy: Always'), 33, 'error', 'warning'],
  [changed(POD, 'spec', 'dnsConfig: {searches: [_a.b]}'), 32, 'error', undefined],
  [changed(POD, 'spec', 'hostUsers: false, hostPID: true'), 32, 'warning', 'error'],
  [changed(JOB, 'spec', 'managedBy: mine'), 31, 'warning', 'error'],
  [changed(STATEFUL_SET, 'spec.template.spec', 'dnsPolicy: Any'), 33, undefined, 'error'],
  [
    changed(
      STATEFUL_SET,
      'spec.template',
      'metadata: {annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}}, spec: {securityContext: {seccompProfile: {type: RuntimeDefault}}}',
    ),
    33,
    undefined,
    'error',
  ],
  [
    changed(
      CRON_JOB,
      'spec.jobTemplate.spec',
      'podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: A}]}]}',
    ),
    33,
    'error',
    undefined,
  ],
])('follows a rule that changes after a version: row %#', async (object, minor, before, after) => {
  const severitiesAt = async (version: number) =>
    (await check([object], { kubeVersion: `1.${version}` })).map(({ severity }) => severity);
  expect([await severitiesAt(minor), await severitiesAt(minor + 1)]).toEqual([
    before ? [before] : [],
    after ? [after] : [],
  ]);
});

test.each([
  [
    changed(
      POD,
      'spec',
      'volumes: [{name: config}], containers: [{name: a, image: a, volumeMounts: [{name: confg, mountPath: /a}]}]',
    ),
    /"confg" is not one of the Pod's volumes.*config/,
  ],
  [changed(DEPLOYMENT, 'spec', 'selector: {matchLabels: {app: shop}}'), /it asks for app=shop$/],
  [
    changed(POD, 'spec.containers.0.resources', 'requests: {cpu: 2}, limits: {cpu: 500m}'),
    /^2 is more than the limit, 500m$/,
  ],
  [changed(POD, 'spec.containers.0.resources', 'limits: {memroy: 1Gi}'), /hugepages-SIZE.*memory/],
  [changed(JOB, 'spec.template.spec', 'restartPolicy: null'), /must be set to Never or OnFailure/],
  [changed(CRON_JOB, 'spec', `schedule: '0 24 * * *'`), /has a wrong hour/],
])('gives one finding for one mistake: $1', async (object, message) => {
  expect((await check([object])).map((finding) => finding.message)).toEqual([expect.stringMatching(message)]);
});

test("a null removes a StatefulSet's stored default, as the finding advises", () => {
  const spec = { ...changed(STATEFUL_SET, '', '').spec, updateStrategy: { type: 'OnDelete', rollingUpdate: null } };
  return expectVerdict({ ...STATEFUL_SET, spec }, undefined, { old: STATEFUL_SET });
});

test('takes every time zone that the runtime lists', () => {
  const zones = Intl.supportedValuesOf('timeZone');
  expect(zones.filter(isTimeZone)).toEqual(expect.arrayContaining(['Europe/Paris', ...zones]));
});
