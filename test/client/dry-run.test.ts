import { describe, expect, test } from 'vitest';

import { restartRollout, scale } from '../../src/entry/operations.js';
import { freshClient } from '../support/cluster.js';
import { ConfigMap, deployment, named } from '../support/objects.js';

const data = { a: 'new' };
const writes = {
  create: (kube, _map, dryRun) => kube.create(named(ConfigMap, 'other', { data }), { dryRun }),
  replace: (kube, map, dryRun) => kube.replace({ ...map, data }, { dryRun }),
  patch: (kube, map, dryRun) => kube.patch(map, { merge: { data }, dryRun }),
  update: (kube, map, dryRun) => kube.update(map, { change: (draft) => (draft.data = data), dryRun }),
  serverSideApply: (kube, _map, dryRun) =>
    kube.serverSideApply(named(ConfigMap, 'c', { data }), { fieldManager: 'test', force: true, dryRun }),
};

async function clientWithMap() {
  const kube = await freshClient();
  return { kube, map: await kube.create(named(ConfigMap, 'c', { data: { a: 'old' } })) };
}

describe.each(['server', true])('dryRun: %j', (dryRun) => {
  test.each(Object.keys(writes))('%s answers with the result, and stores nothing', async (verb) => {
    const { kube, map } = await clientWithMap();
    expect((await writes[verb](kube, map, dryRun)).data).toEqual(data);
    expect((await kube.list(ConfigMap)).items).toEqual([map]);
  });

  test('delete and deleteCollection delete nothing', async () => {
    const { kube, map } = await clientWithMap();
    await kube.delete(map, { dryRun });
    expect(await kube.deleteCollection(ConfigMap, { dryRun })).toHaveLength(1);
    expect(await kube.get(map)).toEqual(map);
  });

  test('scale and restartRollout store nothing, and scale does not wait', async () => {
    const kube = await freshClient();
    const web = await kube.create(deployment('web'));
    // With one replica already asked for and none running, a wait would run out of time.
    await scale(kube, web, { replicas: 1, wait: { timeoutMs: 1 }, dryRun });
    expect((await scale(kube, web, { replicas: 7, dryRun })).spec.replicas).toBe(7);
    expect((await restartRollout(kube, web, { dryRun })).metadata.generation).toBe(2);
    expect(await kube.get(web)).toEqual(web);
  });
});

test.each(Object.keys(writes))("%s refuses dryRun: 'client', and stores nothing", async (verb) => {
  const { kube, map } = await clientWithMap();
  await expect(writes[verb](kube, map, 'client')).rejects.toThrow('dryRun must be true or false or "server"');
  expect((await kube.list(ConfigMap)).items).toEqual([map]);
});
