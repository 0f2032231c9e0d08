// What only the bundled code can get wrong. Most other tests run the sources.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';

import { cli, root } from '../../scripts/project.mjs';
import { customKind } from '../support/cel.js';
import { adminEntries, kubeconfigWith } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { socksProxy } from '../support/gateways.js';
import { node } from '../support/run.js';

/** The first frame of a stack trace that is in dist/: its function, the line that it points at, and that line's source file. */
function firstFrameIn(trace: string) {
  const [, name, place, line] = /at (?:Object\.)?(\S+) \((.*[\\/]dist[\\/].*):(\d+):\d+\)/.exec(trace);
  const lines = readFileSync(place.startsWith('file:') ? fileURLToPath(place) : place, 'utf8')
    .split('\n')
    .slice(0, Number(line));
  return {
    name,
    statement: lines.at(-1).trim(),
    source: lines.findLast((each) => each.startsWith('// src/')).slice(3),
  };
}

function expectReadable(trace: string, statement: RegExp) {
  const frame = firstFrameIn(trace);
  expect(frame.statement).toMatch(statement);
  expect(readFileSync(join(root, frame.source), 'utf8')).toContain(`function ${frame.name}(`);
}

describe.each([
  ['module', 'await import'],
  ['commonjs', 'require'],
])('the library as %s', (type, load) => {
  const run = (code, env) => node([`--input-type=${type}`, '-e', code], { cwd: root, env });

  test('has stack traces that lead to the source', async () => {
    const { stderr } = await run(`(${load}('keelson')).createClient({ mistyped: true })`, {});
    expectReadable(stderr, /throw new KeelsonError\(/);
  });

  test('connects through a SOCKS proxy, whose client is bundled CommonJS', async () => {
    const { cluster, user } = adminEntries();
    const proxy = await socksProxy({ login: 'a:b' });
    const proxied = { server: 'https://cluster.test:6443', 'proxy-url': `socks5://a:b@127.0.0.1:${proxy.port}` };
    const KUBECONFIG = kubeconfigWith({ cluster: { ...cluster, ...proxied, 'tls-server-name': 'kubernetes' }, user });
    const code = `(${load}('keelson')).createClient().get({ apiVersion: 'v1', kind: 'Namespace' }, { name: 'default' })
      .then(({ kind }) => console.log(kind))`;
    expect(await run(code, { KUBECONFIG })).toEqual({ stdout: 'Namespace\n', stderr: '', code: 0 });
    expect(proxy.asked).toEqual(['cluster.test:6443']);
  });
});

test("the command's stack traces lead to the source, with cached bytecode too", async () => {
  const cwd = folderWith({
    'kustomization.yaml': 'configMapGenerator: [{name: a}]\n',
    'trace.cjs': `const fs = require('node:fs'), { fstatSync } = fs;
      fs.fstatSync = (fd) => (fd === 1 && console.error(new Error().stack), fstatSync(fd));`,
  });
  const env = { KEELSON_CACHE_DIR: folderWith() };
  for (const _ of ['cold', 'cached'])
    expectReadable((await node(['-r', './trace.cjs', cli, 'build'], { cwd, env })).stderr, /fstatSync/);
});

/** The files of dist/ that importing an entry loads at once, and the modules outside dist/ that they import. */
async function loadedBy(entry: string) {
  const { metafile } = await build({
    entryPoints: [`dist/esm/${entry}.js`],
    absWorkingDir: root,
    bundle: true,
    format: 'esm',
    packages: 'external',
    metafile: true,
    write: false,
  });
  const files = new Set([`dist/esm/${entry}.js`]);
  const outside = new Set<string>();
  for (const file of files)
    for (const { path, kind, external } of metafile.inputs[file].imports)
      if (kind === 'import-statement' || kind === 'require-call') (external ? outside : files).add(path);
  return { files: [...files], outside: [...outside] };
}

test('importing the client loads three files, since each one costs time', async () => {
  expect((await loadedBy('index')).files).toHaveLength(3);
});

test('check loads CEL only for an input that has an expression', async () => {
  const code = `const { check } = require('keelson/check');
    const hasCel = () => Object.keys(require.cache).some((file) => fs.readFileSync(file, 'utf8').includes('cel.expr.Expr'));
    (async () => {
      for (const crd of JSON.parse(process.argv[1])) console.log(await check([crd]), hasCel());
    })();`;
  const crds = [[], [{ rule: 'true' }]].map(
    (rules) => customKind({ type: 'object', 'x-kubernetes-validations': rules }).crd,
  );
  expect((await node(['-e', code, JSON.stringify(crds)], { cwd: root })).stdout).toBe('[] false\n[] true\n');
});

test('a plain build loads no shared file, and check caches the bytecode of those that it loads', async () => {
  const { crd } = customKind({ type: 'object', 'x-kubernetes-validations': [{ rule: 'true' }] });
  const cwd = folderWith({ 'kustomization.yaml': 'resources: [crd.json]\n', 'crd.json': JSON.stringify(crd) });
  const cachedBy = async (args: string[]) => {
    const env = { KEELSON_CACHE_DIR: folderWith() };
    expect(await node([cli, ...args], { cwd, env })).toMatchObject({ code: 0 });
    return readdirSync(join(env.KEELSON_CACHE_DIR, 'code')).map((file) => file.split('-').at(-2));
  };
  expect(await cachedBy(['build'])).toEqual(['build']);
  expect(new Set(await cachedBy(['check', '-f', 'crd.json']))).toEqual(new Set(['program', 'schemas', 'cel', 're2js']));
});

test('bundled as an ES module, with no `require`, check still runs CEL and patterns', async () => {
  const { crd } = customKind({ type: 'object', 'x-kubernetes-validations': [{ rule: "'a'.matches('(')" }] });
  const outfile = join(folderWith(), 'main.mjs');
  const contents = `import { check } from 'keelson/check'; console.log(JSON.stringify(await check([${JSON.stringify(crd)}])));`;
  await build({ stdin: { contents, resolveDir: root }, bundle: true, platform: 'node', format: 'esm', outfile });
  expect(await node([outfile])).toEqual({ stdout: expect.stringContaining('missing closing )'), stderr: '', code: 0 });
});

test.each(['yaml', 'patch', 'check', 'codegen', 'kustomize-browser', 'kinds/core/v1'])(
  'the chunks of %s import nothing from Node',
  async (entry) => expect((await loadedBy(entry)).outside).toEqual([]),
);
