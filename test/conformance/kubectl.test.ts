import { describe, expect, test } from 'vitest';

import { readManifests } from '../../src/entry/apply.js';
import { waitFor } from '../../src/entry/index.js';
import { freshClient } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, deployment, named, Widget } from '../support/objects.js';
import { keelson, run } from '../support/run.js';
import { lacks, shared } from './requirements.js';

const kubectl = (args, options) => run('kubectl', ['--cache-dir', folderWith(), ...args], options);
const traefik = shared('conformance/wire/crds/traefik.yaml');

describe.skipIf(lacks('shared', 'kubectl'))('real manifests', () => {
  test("Traefik's definitions, created from code, are stored as kubectl stores them", async () => {
    const kube = await freshClient();
    const { objects } = await readManifests(traefik);
    expect(objects).toHaveLength(10);
    async function takeStored(object) {
      const { metadata, spec } = await kube.get(object);
      await kube.delete(object);
      await waitFor(kube, object, { until: 'deleted' });
      return { annotations: metadata.annotations, labels: metadata.labels, spec };
    }
    expect(await kubectl(['create', '-f', traefik])).toMatchObject({ code: 0 });
    const expected = await Promise.all(objects.map(takeStored));
    for (const object of objects) await kube.create(object);
    expect(await Promise.all(objects.map(takeStored))).toStrictEqual(expected);
  });

  const middleware = `
    apiVersion: traefik.io/v1alpha1
    kind: Middleware
    metadata: {name: limit}
    spec:
      rateLimit: {average: 100, period: 1m}
      retry: {attempts: 3, initialInterval: 100}
  `.replace(/^ {4}/gm, '');

  test.each([
    [
      "tinkerbell's definitions",
      ['-k', shared('conformance/kustomize/real/cluster-api-provider-tinkerbell/in/config/crd')],
      3,
    ],
    ["Traefik's definitions", ['-f', traefik], 10],
    ['a Middleware', ['-f', '-'], 1],
  ])('applying %s again changes nothing, with keelson or with kubectl', async (_, source, count) => {
    const { namespace } = await freshClient();
    const options = { input: middleware };
    const args = [...source, '-n', namespace];
    const stored = async () => (await kubectl(['get', ...args, '-o', 'json', '--show-managed-fields'], options)).stdout;

    const first = await keelson(['apply', ...args], options);
    expect([first.stderr, first.stdout.match(/ created$/gm).length]).toEqual(['', count]);
    const before = await stored();
    expect(before).toContain('resourceVersion');
    const unchanged = { stdout: first.stdout.replaceAll(' created', ' unchanged'), code: 0 };
    expect(await keelson(['apply', ...args], options)).toMatchObject(unchanged);
    expect(await kubectl(['apply', ...args], options)).toMatchObject(unchanged);
    expect(await stored()).toBe(before);
  });
});

describe.skipIf(lacks('kubectl'))('keelson get', () => {
  test("prints kubectl's bytes", async () => {
    const kube = await freshClient();
    await kube.create(deployment('web'));
    await kube.create(named(ConfigMap, 'c', { data: { html: '<a href="x">é</a>\nline', 10: 'yes', 9: '' } }));
    await kube.create(named(Widget, 'w', { spec: { id: 9007199254740993n, ratio: 1e-7 } }));
    for (const what of [
      'deploy',
      'cm c',
      'widgets.t.example,cm',
      'cm/c deployment.apps/web',
      'secrets',
      'deploy web --show-managed-fields',
    ]) {
      for (const format of ['json', 'yaml', 'name']) {
        const args = ['get', ...what.split(' '), '-o', format, '-n', kube.namespace];
        expect(await keelson(args)).toEqual(await kubectl(args));
      }
    }
  });
});
