import { setTimeout as delay } from 'node:timers/promises';

import { describe, expect, onTestFinished, test } from 'vitest';

import { cli } from '../../scripts/project.mjs';
import { startControlPlane } from '../../src/entry/testing.js';
import { stringifyAll } from '../../src/entry/yaml.js';
import { freshClient } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, deployment, named, Widget } from '../support/objects.js';
import { keelson, run } from '../support/run.js';
import { lacks, shared } from './requirements.js';

const LONG = { timeout: 900_000 };

describe.skipIf(lacks('shared', 'kubectl', 'python3'))('the apply scenarios', () => {
  test('all agree with kubectl', LONG, async () => {
    const args = ['--tool', `"${process.execPath}" "${cli}"`, shared('conformance/apply')];
    const { stdout, code } = await run(shared('tools/compare-apply'), args, { env: { KUBECACHEDIR: folderWith() } });
    expect([stdout.replace(/^ok .*\n/gm, ''), code]).toEqual(['34 passed, 0 failed\n', 0]);
  });
});

describe.skipIf(lacks('shared'))('onto an empty control plane', () => {
  test.each([
    ['kube-prometheus/in', 6],
    ['argo-cd/in/manifests/cluster-install', 1],
  ])('%s goes in one apply, after which nothing differs', LONG, async (project, oversized) => {
    const plane = await startControlPlane();
    onTestFinished(() => plane.stop());
    const folder = shared('conformance/kustomize/real', project);
    const command = (verb) => keelson([verb, '-k', folder, '--kubeconfig', plane.kubeconfig]);
    const before = await command('diff');
    const first = await command('apply');
    expect([first.code, first.stdout.replace(/^.* created\n/gm, '')], first.stderr).toEqual([0, '']);
    expect(first.stderr.match(/applied server-side/g)).toHaveLength(oversized);
    expect([before.code, before.stdout.match(/^diff /gm).length]).toEqual([1, first.stdout.match(/\n/g).length]);
    expect(await command('diff')).toMatchObject({ stdout: '', code: 0 });
    expect(await command('apply')).toMatchObject({
      stdout: first.stdout.replaceAll(' created', ' unchanged'),
      code: 0,
    });
  });
});

describe.skipIf(lacks('kubectl'))('command lines', () => {
  const labelled = (object) => ({ ...object, metadata: { ...object.metadata, labels: { app: 'web' } } });
  const map = (name, a) => labelled(named(ConfigMap, name, { data: { a } }));
  const first = [map('a', '1'), map('b', '1'), deployment('web'), labelled(named(Widget, 'w', { spec: { a: 1 } }))];
  const second = [map('a', '2'), map('c', '1')];

  test.each([
    'apply -f - -o name',
    'apply -f - -o yaml --dry-run=client',
    'apply -f - -o json --dry-run=server',
    'apply -f - --overwrite=false',
    'apply -f - --server-side --field-manager=other',
    'apply -f - --server-side=true --field-manager=other --force-conflicts -o yaml',
    'apply -f - --prune -l app=web --prune-allowlist=t.example/v1/Widget --prune-allowlist=core/v1/ConfigMap',
    'apply -f - --prune --all --prune-allowlist=apps/v1/Deployment --dry-run=server -o yaml',
    'diff -f - --prune -l app=web --show-managed-fields',
    'diff -f - --server-side',
    'delete -f - --ignore-not-found',
    'delete -f - --dry-run=client',
    'delete -f - -l app=other',
    'delete cm b absent a --now',
    'delete deploy/web widget/w --force -o name',
    'delete cm,all -l app=web --grace-period=0 --dry-run=server',
    'delete cm --all --force',
    'delete deploy web --cascade=orphan --wait=false',
    'edit cm a',
    'edit cm,widgets',
  ])("%s has kubectl's output, status and effect", async (line) => {
    const env = { KUBECACHEDIR: folderWith(), KUBE_EDITOR: "sed -i 's/app: web/app: new/'" };
    const kubectl = (args, options) => run('kubectl', args, options);
    const [expected, actual] = await Promise.all(
      [kubectl, keelson].map(async (tool) => {
        const { namespace } = await freshClient();
        await keelson(['apply', '-f', '-', '-n', namespace], { input: stringifyAll(first) });
        // A manager's time is in seconds. It must differ for both tools, or only one diff has a hunk for it.
        if (line.includes('--show-managed-fields')) await delay(1000);
        const { stdout, code } = await tool([...line.split(' '), '-n', namespace], {
          input: stringifyAll(second),
          env,
        });
        const live = await keelson(['get', 'cm,deploy,widgets', '-o', 'yaml', '-n', namespace]);
        const plain = (text) =>
          text
            .replaceAll(namespace, 'NAMESPACE')
            .replace(/^.*\b(?:uid|resourceVersion|creationTimestamp|deletionTimestamp|time|LIVE|MERGED)\b.*\n/gm, '')
            .replace(/^---\n/gm, '');
        return { code, lines: plain(stdout).split('\n').sort(), live: plain(live.stdout) };
      }),
    );
    expect(actual).toEqual(expected);
  });
});
