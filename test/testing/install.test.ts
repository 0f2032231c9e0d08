import { createHash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';

import { packTar } from 'modern-tar';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';

import { installControlPlane } from '../../src/entry/testing.js';
import { stringify } from '../../src/entry/yaml.js';
import { folderWith } from '../support/files.js';
import { listen } from '../support/stand-in.js';

function programs(files) {
  const folder = folderWith(files);
  for (const name of Object.keys(files)) chmodSync(join(folder, name), 0o755);
  return folder;
}

/** Serves an index and an archive laid out as the published ones are. */
async function mirror({ tampered = false } = {}) {
  const entries = ['etcd', 'kube-apiserver'].map((name) => ({
    header: { name: `controller-tools/envtest/${name}`, size: name.length, mode: 0o755 },
    body: name,
  }));
  const archive = gzipSync(await packTar(entries));
  const hash = createHash('sha512').update(archive).digest('hex');
  const name = `envtest-v1.34.1-${process.platform}-${process.arch.replace('x64', 'amd64')}.tar.gz`;
  const requests = [];
  const { port } = await listen(
    createServer(({ url }, response) => {
      requests.push(url);
      if (url === '/index.yaml')
        response.end(
          stringify({ releases: { 'v1.34.1': { [name]: { hash, selfLink: `http://127.0.0.1:${port}/${name}` } } } }),
        );
      else response.end(tampered ? Buffer.concat([archive, Buffer.of(0)]) : archive);
    }),
  );
  vi.stubEnv('KEELSON_ENVTEST_INDEX', `http://127.0.0.1:${port}/index.yaml`);
  return requests;
}

let options;
let progress;
beforeEach(() => {
  progress = [];
  options = { cacheDir: folderWith(), onProgress: (line) => progress.push(line) };
  vi.stubEnv('PATH', '');
  vi.stubEnv('KUBEBUILDER_ASSETS', '');
});
afterEach(() => vi.unstubAllEnvs());

test('KUBEBUILDER_ASSETS comes before PATH, and must hold both programs', async () => {
  await mirror();
  const [assets, onPath] = [0, 1].map(() => programs({ etcd: '', 'kube-apiserver': '' }));
  vi.stubEnv('PATH', onPath);
  expect((await installControlPlane(options)).etcd).toBe(join(onPath, 'etcd'));
  vi.stubEnv('KUBEBUILDER_ASSETS', assets);
  expect((await installControlPlane(options)).etcd).toBe(join(assets, 'etcd'));
  vi.stubEnv('KUBEBUILDER_ASSETS', programs({ etcd: '' }));
  await expect(installControlPlane(options)).rejects.toThrow('does not hold both');
});

describe('from an envtest archive', () => {
  test('installs with progress, also twice at once, and then uses the cache', async () => {
    const requests = await mirror();
    const [first, second] = await Promise.all([installControlPlane(options), installControlPlane(options)]);
    expect(readFileSync(first.apiServer, 'utf8')).toBe('kube-apiserver');
    expect(progress).toContainEqual(expect.stringMatching(/^100% of/));
    expect([second, await installControlPlane(options)]).toEqual([first, first]);
    expect(requests).toHaveLength(4);
    expect(readdirSync(options.cacheDir)).toHaveLength(1);
  });

  test('discards an archive that does not match its hash', async () => {
    await mirror({ tampered: true });
    await expect(installControlPlane(options)).rejects.toThrow('does not match its published SHA-512');
    expect(readdirSync(options.cacheDir)).toEqual([]);
  });
});

describe('with conda', () => {
  const script = `#!${process.execPath}
      const fs = require('fs'), bin = process.argv[process.argv.indexOf('--prefix') + 1] + '/bin/';
      fs.mkdirSync(bin, { recursive: true });
      for (const name of ['etcd', 'kube-apiserver', 'kube-controller-manager']) fs.writeFileSync(bin + name, process.argv.join(' '), { mode: 0o755 });`;

  test('asks for pinned versions from conda-forge alone', async () => {
    const requests = await mirror();
    vi.stubEnv('PATH', programs({ conda: script }));
    const { etcd } = await installControlPlane(options);
    expect(readFileSync(etcd, 'utf8')).toMatch(
      /--override-channels --channel conda-forge kubernetes-server=1.34.3 etcd=3.4.16$/,
    );
    expect(requests).toEqual([]);
  });

  test('adds the controllers to a cache that lacks them, which the archives cannot', async () => {
    await mirror();
    const { etcd } = await installControlPlane(options);
    await expect(installControlPlane({ ...options, controllers: true })).rejects.toThrow(
      'there is no micromamba or conda',
    );
    vi.stubEnv('PATH', programs({ conda: script }));
    const { controllerManager } = await installControlPlane({ ...options, controllers: true });
    expect([readFileSync(etcd, 'utf8'), readFileSync(controllerManager, 'utf8')]).toEqual([
      'etcd',
      expect.stringContaining('conda-forge'),
    ]);
  });

  test('reports its failure, and turns to the archive', async () => {
    await mirror();
    vi.stubEnv('PATH', programs({ micromamba: '#!/bin/sh\necho nothing provides etcd; exit 1' }));
    expect(readFileSync((await installControlPlane(options)).etcd, 'utf8')).toBe('etcd');
    expect(progress).toContain('micromamba failed: nothing provides etcd');
  });
});
