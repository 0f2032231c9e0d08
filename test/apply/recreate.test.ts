import { expect, test } from 'vitest';

import { apply, replaceManifests } from '../../src/entry/apply.js';
import { namesOf, summaryOf } from '../support/apply.js';
import { failureOf, freshClient, uniqueName } from '../support/cluster.js';
import { ConfigMap, claim, definition, deployment, named, Namespace, Secret } from '../support/objects.js';

const frozen = (value) => named(ConfigMap, 'frozen', { immutable: true, data: { value } });

test('an object that is made anew stays a member of its set', async () => {
  const kube = await freshClient();
  const options = { applySet: 'set', prune: true, recreate: true };
  await apply(kube, [frozen('a'), named(ConfigMap, 'old')], options);
  expect(summaryOf(await apply(kube, [frozen('b')], options))).toEqual([
    'ConfigMap/frozen configured',
    'ConfigMap/old pruned',
  ]);
  expect((await kube.get(frozen())).data).toEqual({ value: 'b' });
  await apply(kube, [named(ConfigMap, 'new')], options);
  expect(await namesOf(kube, ConfigMap)).toEqual(['new']);
});

test.each([apply, replaceManifests])('a definition is made anew only while it holds nothing: %o', async (write) => {
  const kube = await freshClient();
  const sites = definition('Site', `${uniqueName()}.example`);
  const site = named({ apiVersion: `${sites.spec.group}/v1`, kind: 'Site' }, 's');
  await apply(kube, [sites, site]);
  const rescoped = { ...sites, spec: { ...sites.spec, scope: 'Cluster' } };
  expect((await failureOf(write(kube, [rescoped], { recreate: true }))).message).toMatch(
    /its objects would go with it: site\..*\/s$/,
  );
  await kube.delete(site);
  await write(kube, [rescoped], { recreate: true });
  expect((await kube.get(sites)).spec.scope).toBe('Cluster');
});

test("a set's parent is not made anew, since its members would be forgotten", async () => {
  const kube = await freshClient();
  await apply(kube, [frozen('a')], { applySet: 'set' });
  const error = await failureOf(apply(kube, [named(Secret, 'set', { type: 'other' })], { recreate: true }));
  expect(error.message).toContain('it is the parent of an ApplySet');
});

test('a claim with a keep annotation is not made anew, and neither is its Namespace', async () => {
  const kube = await freshClient();
  const keep = { annotations: { 'helm.sh/resource-policy': 'keep' } };
  await apply(kube, [claim('data', keep, '2Gi')]);
  const refusal = 'since persistentvolumeclaim/data has the annotation helm.sh/resource-policy: keep';
  await expect(apply(kube, [claim('data', keep)], { recreate: true })).rejects.toThrow(refusal);
  await expect(replaceManifests(kube, [named(Namespace, kube.namespace)], { recreate: true })).rejects.toThrow(refusal);
});

test("an object that is made anew keeps an autoscaler's count", async () => {
  const kube = await freshClient();
  await apply(kube, [deployment('web')]);
  await kube.patch(deployment('web'), { subresource: 'scale', merge: { spec: { replicas: 7 } } });
  const reselected = { ...deployment('other'), metadata: { name: 'web' } };
  for (const options of [{ recreate: true }, {}]) {
    await apply(kube, [reselected], options);
    expect((await kube.get(reselected)).spec).toMatchObject({ replicas: 7, selector: reselected.spec.selector });
  }
});
