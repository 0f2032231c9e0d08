import { createServer } from 'node:http';

import { build as bundle } from 'esbuild';
import { chromium } from 'playwright-core';
import { describe, expect, onTestFinished, test } from 'vitest';

import { root } from '../../scripts/project.mjs';
import { stringify, stringifyAll } from '../../src/entry/yaml.js';
import { findProgram, pathFolders } from '../../src/files/find-program.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, definition, deployment, named, Widget } from '../support/objects.js';
import { keelson } from '../support/run.js';
import { listen } from '../support/stand-in.js';
import { lacks } from './requirements.js';

/** It reaches hashing, base64, and each part that is loaded on demand: plugins, patterns and edits of embedded YAML. */
const files = {
  'base/kustomization.yaml': stringify({
    resources: ['all.yaml'],
    configMapGenerator: [{ name: 'settings', literals: ['greeting=héllo 日本 😀'] }],
    secretGenerator: [{ name: 'token', files: ['token.txt'] }],
  }),
  'base/token.txt': 'pässword\n'.repeat(20),
  'base/all.yaml': stringifyAll([
    definition('Widget', 't.example', { description: 'two\nlines', maximum: 2n ** 63n - 1n, type: 'integer' }),
    deployment('web', [{ name: 'app', image: 'app:1', envFrom: [{ configMapRef: { name: 'settings' } }] }]),
    named(ConfigMap, 'embedded', { data: { 'app.yaml': 'owner: nobody\n' } }),
  ]),
  'overlay/kustomization.yaml': stringify({
    resources: ['../base'],
    namespace: 'shop',
    images: [{ name: 'app', newTag: '2' }],
    patches: [{ target: { name: 'w[a-z]+' }, patch: '- {op: add, path: /spec/replicas, value: 3}' }],
    replacements: [
      {
        source: { kind: 'Deployment' },
        targets: [{ select: { name: 'embedded' }, fieldPaths: ['data.app\\.yaml.owner'] }],
      },
    ],
    transformers: [
      stringify({
        ...named({ apiVersion: 'builtin', kind: 'PrefixTransformer' }, 'p'),
        prefix: 'prod-',
        fieldSpecs: [{ path: 'metadata/name' }],
      }),
    ],
  }),
};

/** A page that has `keelson/kustomize` and `keelson/check`, as a bundler resolves them for browsers. A Node import fails the bundling. */
async function pageWithKeelson() {
  const { outputFiles } = await bundle({
    stdin: { contents: "export * from 'keelson/kustomize'; export * from 'keelson/check'", resolveDir: root },
    bundle: true,
    platform: 'browser',
    globalName: 'keelson',
    write: false,
    logLevel: 'error',
  });
  const { port } = await listen(createServer((_, response) => response.end('<!doctype html>')));
  const browser = await chromium.launch({ executablePath: findProgram('chromium', pathFolders()) });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${port}/`);
  await page.addScriptTag({ content: outputFiles[0].text });
  return page;
}

describe.skipIf(lacks('chromium'))('in Chromium', () => {
  test('an overlay gives the bytes that it gives under Node, and a build needs its files', async () => {
    const { stdout, stderr } = await keelson(['build', 'overlay'], { cwd: folderWith(files) });
    expect(stderr).toBe('');
    expect(stdout).toContain('owner: web');

    const page = await pageWithKeelson();
    const built = await page.evaluate(async (files) => {
      const { build, buildYaml } = globalThis.keelson;
      return {
        text: (await buildYaml('overlay', { files })).text,
        objects: (await build('overlay', { files })).objects,
        refusal: await build('overlay').catch((error) => error.message),
      };
    }, files);
    expect(built.text).toBe(stdout);
    expect(stringifyAll(built.objects)).toBe(stdout);
    expect(built.refusal).toContain('needs the "files" option');
  });

  test('check finds what it finds under Node, with the patterns and the CEL that it loads on demand', async () => {
    const schema = {
      type: 'object',
      properties: { host: { type: 'string', pattern: '^[a-z]+$' }, size: { type: 'integer' } },
      'x-kubernetes-validations': [{ rule: 'self.size < 10' }],
    };
    const faulty = {
      'kustomization.yaml': 'resources: [all.yaml]\nimages: [{name: other, newTag: "2"}]',
      'all.yaml': stringifyAll([
        definition('Widget', 't.example', { type: 'object', properties: { spec: schema } }),
        named(Widget, 'a', { spec: { host: 'É', size: 1 } }),
        named(Widget, 'b', { spec: { size: 10 } }),
        deployment('web', [{ name: 'app' }]),
      ]),
    };
    const { stdout } = await keelson(['check', '-k', '.', '-o', 'json'], { cwd: folderWith(faulty) });
    const page = await pageWithKeelson();
    const findings = await page.evaluate(async (files) => {
      const { build, check } = globalThis.keelson;
      return check(await build('.', { files }));
    }, faulty);
    expect(findings).toEqual(JSON.parse(stdout));
    expect(findings.map(({ rule }) => rule).sort()).toEqual(['cel', 'invalid', 'no-effect', 'schema']);
  });
});
