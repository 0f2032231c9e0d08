import { getEventListeners } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

import { expect, test, vi } from 'vitest';

import { freshClient } from '../support/cluster.js';
import { ConfigMap, named } from '../support/objects.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

test('a client that is tied to a signal is let go of, and one that is held still follows it', async () => {
  const kube = await freshClient();
  const [forgotten, held] = [new AbortController(), new AbortController()];
  const { closed } = kube.with({ signal: held.signal });
  await kube.with({ signal: forgotten.signal }).list(ConfigMap);
  await vi.waitFor(() => {
    collectGarbage();
    expect(getEventListeners(forgotten.signal, 'abort')).toEqual([]);
  }, 20_000);
  held.abort('stop');
  expect(closed.reason).toBe('stop');
});

test("discovery heeds a derived client's signal and user", async () => {
  const kube = await freshClient();
  const ended = kube.with({ signal: AbortSignal.abort('stop') });
  for (const call of [ended.discover(), ended.resolve(ConfigMap), ended.openApi('v1')].map((each) =>
    each.catch(String),
  ))
    expect(await call).toBe('stop');
  await expect(kube.with({ as: { user: 'system:anonymous' } }).discover()).rejects.toMatchObject({ code: 403 });
});

test.each(['discover', 'resolve', 'openApi', 'find'])('%s refuses an option that it lacks', async (verb) => {
  const kube = await freshClient();
  const first = { discover: [], openApi: ['v1'] }[verb] ?? [ConfigMap];
  await expect(kube[verb](...first, { signall: 1 })).rejects.toThrow(`${verb} has no option "signall"`);
});

test("warningPrefix goes in front of a derived client's warnings, and of no other's", async () => {
  const warned = [];
  const kube = await freshClient({ onWarning: (message) => warned.push(message) });
  const inFile = kube.with({ warningPrefix: 'app.yaml: ' });
  const clients = { a: inFile, b: inFile.with({ warningPrefix: 'b: ' }), c: inFile.with({ as: undefined }), d: kube };
  for (const [name, client] of Object.entries(clients)) {
    await client.create(named(ConfigMap, name, { [name]: 1 }), { fieldValidation: 'Warn' });
  }
  expect(warned).toEqual([
    'app.yaml: unknown field "a"',
    'app.yaml: b: unknown field "b"',
    'app.yaml: unknown field "c"',
    'unknown field "d"',
  ]);
});
