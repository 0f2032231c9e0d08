import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';

import { afterEach, expect, test, vi } from 'vitest';

import { root } from '../../scripts/project.mjs';
import { startControlPlane } from '../../src/entry/testing.js';
import { clientFor } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, named } from '../support/objects.js';
import { run } from '../support/run.js';
import { listen } from '../support/stand-in.js';

afterEach(() => vi.unstubAllEnvs());

/** The files in a temporary folder, and the processes whose command line names it. */
async function leftIn(folder) {
  const { stdout } = await run('ps', ['-A', '-ww', '-o', 'args']);
  return [...readdirSync(folder), ...stdout.split('\n').filter((line) => line.includes(folder))];
}

test('serves the API without calling webhooks, and leaves nothing when stopped', async () => {
  const temporary = folderWith();
  const hook = await listen(createServer());
  vi.stubEnv('TMPDIR', temporary);
  const plane = await startControlPlane();
  const kube = clientFor(plane.kubeconfig);
  const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['configmaps'] }];
  const webhooks = [
    {
      name: 'a.t.example',
      clientConfig: { url: `https://127.0.0.1:${hook.port}` },
      rules,
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    },
  ];
  await kube.create(
    named({ apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' }, 'hook', {
      webhooks,
    }),
  );
  for (let index = 0; index < 50; index++) await kube.create(named(ConfigMap, `c${index}`));
  expect(hook.sockets).toEqual([]);

  // The folder, the supervisor, etcd and the API server.
  expect(await leftIn(temporary)).toHaveLength(4);
  await Promise.all([plane.stop(), plane.stop()]);
  expect(await leftIn(temporary)).toEqual([]);
});

test.each(['SIGINT', 'SIGKILL'])("leaves nothing when its owner's process group gets %s", async (signal) => {
  const temporary = folderWith();
  const script = "await (await import('keelson/testing')).startControlPlane(); setInterval(() => {}, 1000);";
  const owner = spawn(process.execPath, ['--input-type=module', '-e', script], {
    cwd: root,
    detached: true,
    env: { ...process.env, TMPDIR: temporary },
  });
  try {
    await expect.poll(() => leftIn(temporary), { timeout: 60_000 }).toHaveLength(4);
  } finally {
    process.kill(-Number(owner.pid), signal);
  }
  expect(await once(owner, 'exit')).toEqual([null, signal]);
  await expect.poll(() => leftIn(temporary), { timeout: 30_000 }).toEqual([]);
});

test('says why the server would not start, and leaves nothing', async () => {
  const temporary = folderWith();
  vi.stubEnv('TMPDIR', temporary);
  await expect(startControlPlane({ apiServerFlags: ['--made-up'] })).rejects.toThrow(
    'kube-apiserver ended before it was ready: Error: unknown flag: --made-up',
  );
  expect(await leftIn(temporary)).toEqual([]);
});
