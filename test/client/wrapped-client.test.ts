import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { apply, diff } from '../../src/entry/apply.js';
import { runController, withLease } from '../../src/entry/controller.js';
import { informer, waitFor } from '../../src/entry/index.js';
import { getTable } from '../../src/entry/operations.js';
import { copyFromPod, exec, logs, portForward } from '../../src/entry/pods.js';
import { freshClient } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, named } from '../support/objects.js';
import { ask, collect, freshPod, serverInPod } from '../support/pods.js';

const VERBS = `get find list iterate create replace patch update serverSideApply delete deleteCollection
  discover resolve openApi stream close`.split(/\s+/);

/** Has the members of the public `Client`, and nothing else of the client that it wraps. */
function wrapped(kube) {
  return {
    ...Object.fromEntries(VERBS.map((verb) => [verb, (...args) => kube[verb](...args)])),
    server: kube.server,
    namespace: kube.namespace,
    closed: kube.closed,
    request: async (request) => structuredClone(await kube.request({ ...request, headers: { 'x-trace': '1' } })),
    with: (options) => wrapped(kube.with(options)),
  };
}

test('a wrapper of a client runs commands, copies, forwards and reads logs', async () => {
  const { podOptions } = await serverInPod((socket) => socket.end('hello'));
  const { kube: inner, pod, main } = await freshPod({ ...podOptions, files: { note: 'kept' } });
  const kube = wrapped(inner);
  expect((await exec(kube, pod, { command: ['printf', 'out'] })).stdout).toBe('out');
  expect((await exec(kube, pod, { command: ['cat'], stdin: 'in' })).stdout).toBe('in');
  const to = join(folderWith(), 'note');
  await copyFromPod(kube, pod, { from: 'note', to });
  expect(readFileSync(to, 'utf8')).toBe('kept');
  expect(await ask(await portForward(kube, pod, { port: 'http' }))).toBe('hello');
  main.write('line\n');
  expect(await collect(logs(kube, pod))).toMatchObject([{ text: 'line' }]);
  await expect(exec(kube.with({ as: 'nobody' }), pod, { command: ['true'] })).rejects.toThrow('"nobody" cannot');
});

test('a wrapper that answers for the client is told what exec needs', async () => {
  const { kube, pod } = await freshPod();
  const answering = { ...wrapped(kube), request: async () => ({}) };
  await expect(exec(answering, pod, { command: ['true'] })).rejects.toThrow("a wrapper's request must pass on");
});

test('a wrapper of a client applies, watches and runs a controller', async () => {
  const kube = wrapped(await freshClient());
  const map = named(ConfigMap, 'c');
  await apply(kube, [map]);
  expect((await diff(kube, [{ ...map, data: { a: 'b' } }]))[0].text).toContain('a: b');
  await waitFor(kube, map, { until: 'ready' });
  expect((await informer(kube, ConfigMap)).size).toBe(1);
  expect((await getTable(kube, ConfigMap)).rows).toHaveLength(1);
  const stop = new AbortController();
  await withLease(kube, { name: 'lease' }, () =>
    runController(kube, { for: ConfigMap, reconcile: async () => stop.abort('reconciled'), signal: stop.signal }),
  );
  expect(stop.signal.reason).toBe('reconciled');
});
