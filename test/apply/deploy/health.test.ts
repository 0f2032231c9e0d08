import { describe, expect, test } from 'vitest';

import { ApiError, NetworkError } from '../../../src/core/errors.js';
import { apply } from '../../../src/entry/apply.js';
import { markReady } from '../../../src/entry/testing.js';
import { intercepted, namesOf, restrictedUser, warningsOf } from '../../support/apply.js';
import { failureOf, freshClient, restricted, uniqueName } from '../../support/cluster.js';
import { claim, ConfigMap, definition, deployment, named, Secret, Widget } from '../../support/objects.js';
import { onceWaiting, recordingClient, setStatus, warn } from '../../support/waits.js';

const atOnce = (terms) => ({ wait: { timeoutMs: 0, ...terms } });
const widget = (name = 'w', size = 1, metadata = {}) => named(Widget, name, { metadata, spec: { size } });
const condition = (type, status, fields) => ({ conditions: [{ type, status, ...fields }] });

describe('objects of unknown health', () => {
  test('are named in one warning, across waves and when an ApplySet has nothing to do', async () => {
    const kube = await freshClient();
    const wave = { annotations: { 'argocd.argoproj.io/sync-wave': '1' } };
    const input = [widget('first'), widget('second', 1, wave), named(ConfigMap, 'plain')];
    const terms = { ...atOnce(), order: 'waves', applySet: 'set', prune: true };
    const deploy = () => warningsOf((options) => apply(kube, input, { ...terms, ...options }));
    const expected = [expect.stringMatching(/over widget.t.example\/first, widget.t.example\/second, since/)];
    expect([await deploy(), await deploy()]).toEqual([expected, expected]);
  });

  test('are judged by their first status, if that comes soon after they are created', async () => {
    const kube = await freshClient();
    const stall = () => setStatus(kube, widget(), condition('Stalled', 'True', { message: 'no such size' }));
    await expect(apply(kube, [widget()], { wait: true, onProgress: onceWaiting(stall) })).rejects.toThrow(
      'no such size',
    );
  });

  test('are still followed while the wait goes on for others', async () => {
    const kube = await freshClient();
    await apply(kube, [widget()]);
    const onProgress = onceWaiting(() => setStatus(kube, widget(), condition('Stalled', 'True')));
    await expect(apply(kube, [widget(), deployment('web')], { wait: true, onProgress })).rejects.toThrow(
      /^widget.t.example\/w: it will not become ready/,
    );
  });

  test('pass if no status comes', async () => {
    const kube = await freshClient();
    const warnings = await warningsOf((options) => apply(kube, [widget()], { wait: true, ...options }));
    expect(warnings).toEqual([expect.stringContaining('widget.t.example/w')]);
  });
});

describe('a claim that waits for its first consumer', () => {
  async function lateClaim(kube, annotations) {
    const fields = { provisioner: 'disks.example/none', volumeBindingMode: 'WaitForFirstConsumer' };
    const { metadata } = await kube.create(
      named({ apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass' }, uniqueName(), fields),
    );
    const data = claim('data', { annotations });
    return { ...data, spec: { ...data.spec, storageClassName: metadata.name } };
  }

  test('holds nothing up until a Pod uses it', async () => {
    const kube = await freshClient();
    await apply(kube, [await lateClaim(kube)], atOnce());
    const other = await freshClient();
    const used = await lateClaim(other, { 'volume.kubernetes.io/selected-node': 'a' });
    await expect(apply(other, [used], atOnce())).rejects.toThrow('it is not bound');
  });

  test('is known by its Event to a user who may not read its class', async () => {
    const kube = await freshClient();
    const { client } = await restrictedUser(kube, ['get', 'list', 'create']);
    const data = await lateClaim(kube);
    await expect(apply(client, [data], atOnce())).rejects.toThrow('it is not bound');
    await warn(kube, await kube.get(data), 'WaitForFirstConsumer', 'waiting', { type: 'Normal' });
    await apply(client, [data], atOnce());
  });
});

describe('a Job that is deleted once it has finished', () => {
  const job = named({ apiVersion: 'batch/v1', kind: 'Job' }, 'migrate', {
    spec: {
      ttlSecondsAfterFinished: 0,
      template: { spec: { restartPolicy: 'Never', containers: [{ name: 'app', image: 'app' }] } },
    },
  });

  test('is done if a watch has seen it complete', async () => {
    const kube = await freshClient();
    const { client, firstWatch } = recordingClient(kube);
    const deploying = apply(client, [job], { wait: true });
    await firstWatch;
    await markReady(kube, job);
    await kube.delete(job);
    expect(await deploying).toHaveLength(1);
  });

  test.each([
    ['Completed', undefined],
    ['SuccessfulCreate', expect.stringContaining('deleted before it was seen to complete')],
  ])('is judged by its Event %s if it was never seen to finish', async (reason, message) => {
    const kube = await freshClient();
    const { user } = await restricted(kube, [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list', 'create'] }]);
    const onProgress = onceWaiting(async () => {
      await warn(kube, await kube.get(job), reason, 'of the Job', { type: 'Normal' });
      await kube.delete(job);
    });
    const error = await apply(user, [job], { wait: true, onProgress }).catch((thrown) => thrown);
    expect(error.message).toEqual(message);
  });
});

describe('a test of your own', () => {
  const when = (expression, kind = 'Widget') => atOnce({ readyWhen: [{ kind, expression }] });

  test('gives a Health, a boolean, or undefined for the usual rules', async () => {
    const kube = await freshClient();
    const messageWith = (health) =>
      apply(kube, [deployment('web')], atOnce({ health })).then(
        () => 'ready',
        ({ message }) => message.replace(/^.*?: it/, 'it'),
      );
    expect(await messageWith(() => true)).toBe('ready');
    expect(await messageWith(() => false)).toBe('it is not ready after 0 s: it does not pass its test');
    expect(await messageWith(() => ({ state: 'failed', reason: 'a\nb' }))).toBe('it will not become ready: a b');
    expect(await messageWith(() => undefined)).toMatch('its controller has not seen the latest change');
    expect(await messageWith(({ status }) => status.no.such)).toMatch('the test of its health threw');
    expect(await messageWith(async () => true)).toMatch('must not be async');
    expect(await messageWith(() => 'yes')).toMatch('must give a Health');
  });

  test('in CEL takes a missing field for "not yet", and an older status for no proof', async () => {
    const kube = await freshClient();
    const grown = when('self.status.size >= 1');
    await expect(apply(kube, [widget()], grown)).rejects.toThrow(/not ready after 0 s: .* is not true yet/);
    await setStatus(kube, widget(), { size: 1, observedGeneration: 1, ...condition('Ready', 'False') });
    await apply(kube, [widget()], grown);
    await expect(apply(kube, [widget('w', 2)], grown)).rejects.toThrow('has not seen the latest change');

    await setStatus(kube, widget(), { observedGeneration: 2, ...condition('Up', 'True', { observedGeneration: 1 }) });
    const up = when('self.status.conditions.exists(c, c.type == "Up" && c.status == "True")');
    await expect(apply(kube, [widget('w', 2)], up)).rejects.toThrow('true only of an earlier generation');
  });

  test.each(['Deployment', 'deploy', 'deployments.apps'])('in CEL may name its kind %s', async (kind) => {
    expect(await apply(await freshClient(), [deployment('web')], when('true', kind))).toHaveLength(1);
  });

  test("in CEL may name a kind that only the input's CRD defines", async () => {
    const group = `${uniqueName()}.example`;
    const input = [definition('Kiln', group), named({ apiVersion: `${group}/v1`, kind: 'Kiln' }, 'big')];
    await expect(apply(await freshClient(), input, when('false', `kilns.${group}`))).rejects.toThrow(
      '`false` is false',
    );
  });

  test.each([
    ['Widget', 'self.status.size >=', /^the readiness test for Widget, `self.status.size >=`: /],
    ['Widget', '1 + 1', 'must be a bool'],
    ['Widget', 'self.spec.size', 'must be a bool'],
    ['Widgit', 'true', 'matches no kind in the input; did you mean "Widget"?'],
  ])('for %s, %s, is refused before anything is applied', async (kind, expression, message) => {
    const kube = await freshClient();
    const error = await failureOf(apply(kube, [widget()], when(expression, kind)));
    expect([error.message, await namesOf(kube, Widget)]).toEqual([expect.stringMatching(message), []]);
  });

  test('for a kind that only the input lacks gets a warning', async () => {
    const kube = await freshClient();
    expect(
      await warningsOf((options) => apply(kube, [named(ConfigMap, 'c')], { ...when('true', 'sts'), ...options })),
    ).toEqual(['the readiness test for "sts" matches no kind in the input, which has ConfigMap']);
  });
});

test.each([
  ['a 503', () => new ApiError({ code: 503, reason: 'ServiceUnavailable', message: 'busy' })],
  ['a lost connection', () => new NetworkError('the connection was reset')],
])('after %s on the read of a CRD, its Ready column still holds an object', async (_, makeError) => {
  const [kube, group] = [await freshClient(), `${uniqueName()}.example`];
  const crd = definition('Kiln', group);
  const jsonPath = '.status.conditions[?(@.type=="Ready")].status';
  crd.spec.versions[0].additionalPrinterColumns = [{ name: 'Ready', type: 'string', jsonPath }];
  const kiln = named({ apiVersion: `${group}/v1`, kind: 'Kiln' }, 'k');
  await apply(kube, [crd, kiln]);
  const flaky = intercepted(kube, ['get', 'find'], (_verb, call, { kind }) =>
    kind === crd.kind ? Promise.reject(makeError()) : call(),
  );
  await expect(apply(flaky, [kiln], atOnce())).rejects.toThrow(/kiln.*not ready after 0 s: its CRD cannot be read/);
});

test.each([20, 2000])("a Secret's value of %i characters is masked where a reason is cut within it", async (length) => {
  const kube = await freshClient();
  const password = 'hunter2-'.padEnd(length, 'z');
  await apply(kube, [widget()]);
  await setStatus(kube, widget(), condition('Ready', 'False', { message: `${'x'.repeat(270)}${password} is wrong` }));
  const { message } = await failureOf(
    apply(kube, [named(Secret, 's', { stringData: { password } }), widget()], atOnce()),
  );
  expect(message).toMatch(/x\*\*\*…$/);
});
