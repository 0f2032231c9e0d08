import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { isApiError, stringifyJson } from '../../src/entry/index.js';
import { freshClient } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, Deployment, Secret, Service, Widget } from '../support/objects.js';
import { seeded } from '../support/properties.js';
import { keelson, run } from '../support/run.js';
import { randomEdits } from './random-edits.js';
import { lacks } from './requirements.js';

const nameAs = (object, index) => ({ ...object, metadata: { ...object.metadata, name: `o${index}` } });

/** Leaves out what the server picks, and keeps who owns each field. */
async function snapshot(kube) {
  const lists = await Promise.all([ConfigMap, Deployment, Secret, Service, Widget].map((kind) => kube.list(kind)));
  const objects = lists.flatMap(({ items }) => items);
  for (const { metadata } of objects) {
    for (const picked of ['uid', 'resourceVersion', 'creationTimestamp']) delete metadata[picked];
    delete metadata.annotations?.['applyset.kubernetes.io/tooling'];
    const managers = (metadata.managedFields ?? []).map((entry) => [
      `${entry.manager} ${entry.operation}`,
      entry.fieldsV1,
    ]);
    metadata.managedFields = Object.fromEntries(managers);
  }
  const text = stringifyJson(Object.fromEntries(objects.map((object) => [object.metadata.name, object])));
  return JSON.parse(text.replaceAll(kube.namespace, 'NAMESPACE').replace(/applyset-[\w-]{43}-v1/g, 'ID'));
}

async function interfere(kube, runs, step) {
  for (const [index, steps] of runs.entries()) {
    if (steps[step].patched === null) continue;
    const patch = nameAs(steps[step].patched, index);
    const format = patch.kind === 'Widget' ? { merge: patch } : { strategic: patch };
    await kube.patch(patch, { ...format, fieldManager: 'other' }).catch((error) => {
      if (!isApiError(error, 'NotFound') && !isApiError(error, 'Invalid')) throw error;
    });
  }
}

describe.skipIf(lacks('kubectl'))('random edits, with another writer in between', () => {
  test(
    'leave the same objects under kubectl, under keelson, and under both in turn',
    { timeout: 7_200_000 },
    async () => {
      const env = { KUBECTL_APPLYSET: 'true', KUBECACHEDIR: folderWith() };
      const tools = { keelson, kubectl: (args, options) => run('kubectl', args, options) };
      let succeeded = 0;
      for (const { isApplySet, commands, runs } of fc.sample(randomEdits, seeded(3))) {
        const clients = await Promise.all([1, 2, 3].map(() => freshClient()));
        let history = '';
        for (const [step, { flags, mixedTool }] of commands.entries()) {
          const present = runs.flatMap((steps, index) =>
            steps[step].isAbsent ? [] : [nameAs(steps[step].applied, index)],
          );
          const input = present.map((object) => JSON.stringify(object)).join('\n---\n');
          const args = ['apply', '-f', '-', ...flags, ...(isApplySet ? ['--prune', '--applyset', 'set'] : [])];
          history += `\n${args.join(' ')}\n${input}\n`;
          const [expected, ...others] = await Promise.all(
            ['kubectl', 'keelson', mixedTool].map(async (tool, index) => {
              const kube = clients[index];
              const { code, stdout } = await tools[tool]([...args, '-n', kube.namespace], { input, env });
              const lines = stdout.replaceAll('unchanged', 'configured').split('\n').sort();
              const objects = await snapshot(kube);
              await interfere(kube, runs, step);
              return { objects, lines, code };
            }),
          );
          for (const actual of others) expect(actual, history).toEqual(expected);
          if (expected.code === 0) succeeded++;
        }
      }
      expect(succeeded).toBeGreaterThan(seeded(3).numRuns);
    },
  );
});
