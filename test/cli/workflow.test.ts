import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { parse, stringify, stringifyAll } from '../../src/entry/yaml.js';
import { namesOf, restrictedUser } from '../support/apply.js';
import { adminEntries, freshClient, kubeconfigWith, restricted } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { front } from '../support/gateways.js';
import { ConfigMap, deployment, named, Secret, Widget } from '../support/objects.js';
import { keelson } from '../support/run.js';
import { listen, standIn } from '../support/stand-in.js';

const map = (data, name = 'c') => named(ConfigMap, name, { data, metadata: { labels: { app: 'x' } } });
const succeeded = (stdout) => ({ stdout, stderr: '', code: 0 });

/** Gives a client in a new namespace, and a function that runs a command line there with objects on standard input. */
async function inNamespace() {
  const kube = await freshClient();
  const run = (line, objects = [], env = {}) =>
    keelson([...line.split(' '), '-n', kube.namespace], { input: stringifyAll(objects), env });
  return { kube, run };
}

/** The command of a program that runs `code` with the last argument as `file`. */
function program(code) {
  const prelude = "const fs = require('node:fs'); const file = process.argv.at(-1);";
  return `${process.execPath} ${join(folderWith({ 'program.cjs': prelude + code }), 'program.cjs')}`;
}
const replacing = (from, to) =>
  program(`fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(${from}, '${to}'))`);

test('a custom resource is applied twice, edited, and applied again', async () => {
  const { kube, run } = await inNamespace();
  const applied = async (spec) => (await run('apply -f -', [named(Widget, 'w', { spec })])).stdout;
  expect(await applied({ a: 1, b: 2 })).toBe('widget.t.example/w created\n');
  expect(await applied({ a: 1, b: 2 })).toBe('widget.t.example/w unchanged\n');
  const env = { KUBE_EDITOR: replacing('/^spec:/m', 'spec:\\n  c: 3'), EDITOR: 'false', TMPDIR: folderWith() };
  expect(await run('edit widget w', [], env)).toEqual(succeeded('widget.t.example/w edited\n'));
  expect(readdirSync(env.TMPDIR)).toEqual([]);
  expect(await applied({ a: 1 })).toBe('widget.t.example/w configured\n');
  expect((await kube.get(Widget, { name: 'w' })).spec).toEqual({ a: 1, c: 3 });
});

test('a scale is edited by a user who may touch nothing else', async () => {
  const { kube, run } = await inNamespace();
  const web = await kube.create(deployment('web'));
  const rules = [{ apiGroups: ['apps'], resources: ['deployments/scale'], verbs: ['get', 'patch'] }];
  const { role } = await restricted(kube, rules);
  const env = { KUBE_EDITOR: replacing('/replicas: 1/', 'replicas: 2') };
  const result = await run(`edit deploy web --subresource scale --as ${role.metadata.name}`, [], env);
  expect(result).toEqual(succeeded('scale.autoscaling/web edited\n'));
  expect((await kube.get(web)).spec.replicas).toBe(2);
});

test('an edit that cannot be saved is kept in a private file, whatever its path holds', async () => {
  const { kube, run } = await inNamespace();
  await kube.create(named(Secret, 's', { stringData: { p: 'hunter2' }, immutable: true }));
  const TMPDIR = join(folderWith({ 'a $b "c"/keep': '' }), 'a $b "c"');
  const { stderr, code } = await run('edit secret/s --decode', [], {
    KUBE_EDITOR: `${replacing('/hunter2/', 'hunter3')} ''`,
    TMPDIR,
  });
  const [, path] = /^error: .*immutable.*; your text is kept in (.*)\n$/.exec(stderr);
  expect([code, statSync(path).mode & 0o777, stderr.includes('hunter')]).toEqual([1, 0o600, false]);
  expect(readFileSync(path, 'utf8')).toContain('p: hunter3');
});

test('diff exits with 0, 1 or 2, and runs the program that is named', async () => {
  const { run } = await inNamespace();
  await run('apply -f -', [map({ a: '1' })]);
  expect(await run('diff -f -', [map({ a: '1' })])).toEqual(succeeded(''));
  expect(await run('diff -f -', [map({ a: '2' })], { PATH: '' })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('\n-  a: "1"\n+  a: "2"\n'),
  });
  for (const line of ['diff -f -', 'diff -f absent', 'diff --made-up'])
    expect((await run(line, [map({ '!': '' })])).code).toBe(2);

  const tool = join(folderWith(), 'tool');
  writeFileSync(tool, '#!/bin/sh\ngrep -rh " a: " "$1" "$2"; echo "$3"; exit 7\n', { mode: 0o755 });
  const result = await run('diff -f -', [map({ a: '2' })], { KUBECTL_EXTERNAL_DIFF: `${tool} --flag` });
  expect(result).toEqual({ stdout: '  a: "1"\n  a: "2"\n--flag\n', stderr: '', code: 7 });
});

test('every failure is reported with its place, and the other objects are applied', async () => {
  const { run } = await inNamespace();
  const astray = named(ConfigMap, 'astray', { metadata: { namespace: 'elsewhere' } });
  expect(await run('apply -f -', [astray, map({}), { ...map({}, 'bad'), typo: 1 }])).toEqual({
    stdout: 'configmap/c created\n',
    stderr: expect.stringMatching(
      /^error: <stdin>:1: configmap\/astray: .*"elsewhere".*\nerror: <stdin>:22: configmap\/bad: .*"typo" \(BadRequest\)\n$/,
    ),
    code: 1,
  });
});

test('--wait-ready says what is not ready', async () => {
  const { run } = await inNamespace();
  expect(await run('apply -f - --wait-ready --timeout 0.2s', [deployment('web')])).toEqual({
    stdout: 'deployment.apps/web created\n',
    stderr:
      'error: <stdin>:1: deployment.apps/web: it is not ready after 0.2 s: its controller has not seen the latest change\n',
    code: 1,
  });
});

test('apply reads a URL, and its errors leave out the credentials in one', async () => {
  const { run } = await inNamespace();
  const { port } = await listen(
    createServer((request, response) => response.writeHead(request.url === '/c' ? 200 : 404).end(stringify(map({})))),
  );
  expect(await run(`apply -f http://127.0.0.1:${port}/c`)).toEqual(succeeded('configmap/c created\n'));
  expect((await run(`apply -f http://me:hunter2@127.0.0.1:${port}/no?key=hunter2`)).stderr).toBe(
    `error: http://127.0.0.1:${port}/no: the server answered with status 404\n`,
  );
});

test('delete takes files, names, labels and an ApplySet', async () => {
  const { kube, run } = await inNamespace();
  const deleted = (...names) =>
    succeeded(names.map((name) => `configmap "${name}" deleted from ${kube.namespace} namespace\n`).join(''));
  await run(
    'apply -f - --prune --applyset set',
    ['a', 'b', 'c', 'd', 'e'].map((name) => map({}, name)),
  );
  expect(await run('delete -f - --wait=false', [map({}, 'a')])).toEqual(deleted('a'));
  expect(await run('delete cm --cascade b a c --ignore-not-found=true')).toEqual(deleted('b', 'c'));
  expect(await run('delete cm a')).toMatchObject({
    stderr: 'error: configmap/a: configmaps "a" not found (NotFound)\n',
    code: 1,
  });
  expect(await run('delete cm,secret -l app=x --field-selector metadata.name=d')).toEqual(deleted('d'));
  expect(await run('delete all -l app=x')).toEqual(succeeded('No resources found\n'));
  for (const selector of ['', ' --selector=\t', ' --field-selector=,']) {
    expect((await run(`delete cm${selector}`)).stderr).toBe('error: delete needs a name, a selector or --all\n');
  }
  expect(await run('-f - delete --all', [map({}, 'a')])).toEqual(succeeded(''));
  expect(await namesOf(kube, ConfigMap)).toEqual(['e']);
  expect(await run('delete --applyset set -o name')).toEqual(succeeded('configmap/e\nsecret/set\n'));
});

test('merge rules are cached, and a damaged cache changes nothing', async () => {
  const { kube, run } = await inNamespace();
  const env = { KEELSON_CACHE_DIR: folderWith() };
  const web = (name) => deployment('web', [{ name, image: 'i' }]);
  await run('apply -f -', [web('a')], env);
  await kube.patch(web(), { strategic: web('theirs') });
  await run('apply -f -', [web('b')], env);
  await run('apply -f -', [web('c')], env);
  const [path] = readdirSync(join(env.KEELSON_CACHE_DIR, 'merge-rules')).map((name) =>
    join(env.KEELSON_CACHE_DIR, 'merge-rules', name),
  );
  writeFileSync(path, readFileSync(path).subarray(0, 500));
  await run('apply -f -', [web('d')], env);
  expect((await kube.get(web())).spec.template.spec.containers.map(({ name }) => name).sort()).toEqual(['d', 'theirs']);
});

describe('connection flags', () => {
  test('need no kubeconfig, and go before or after the verb', async () => {
    const { namespace } = await freshClient();
    const { cluster, user } = adminEntries();
    const flags = ['-s', cluster.server, `--token=${user.token}`, '--insecure-skip-tls-verify=true', '-n', namespace];
    const options = { input: stringify(map({})), env: { KUBECONFIG: join(folderWith(), 'absent') } };
    expect(await keelson([...flags, 'apply', '-f', '-'], options)).toEqual(succeeded('configmap/c created\n'));
    expect(await keelson(['apply', '-f', '-', ...flags], options)).toEqual(succeeded('configmap/c unchanged\n'));
  });

  test("win over the kubeconfig's settings", async () => {
    const { kube, run } = await inNamespace();
    const { as } = await restrictedUser(kube, ['list']);
    expect(await run(`get cm -o name --as ${as}`)).toEqual(succeeded(''));
    expect((await run('get cm -o name --as zoë')).stderr).toContain('User "zoë" cannot list');
    expect(await run('get cm -o name --as zoë --as-group a --as-group system:masters')).toEqual(succeeded(''));
    expect((await run('get cm -o name --token hunter2')).stderr).toMatch(
      /does not accept the credentials: Unauthorized\n$/,
    );
    expect((await run('get cm -o name --tls-server-name other.example')).stderr).toContain('is not trusted');
    expect((await run('get cm -o name --user nobody')).stderr).toContain('there is no user "nobody"');
  });

  test('--request-timeout ends a request that gets no answer', async () => {
    const { port } = await standIn(() => {});
    const flags = ['-s', `https://127.0.0.1:${port}`, '--insecure-skip-tls-verify', '--request-timeout=300ms'];
    expect((await keelson(['get', 'cm', '-o', 'name', ...flags])).stderr).toMatch(/did not answer .* in 300 ms\n$/);
  });
});

test.each([
  ['apply -f - --timeout soon', 'It must be a duration'],
  ['apply -f - --prune=maybe', '--prune takes true or false'],
  ['apply -f - --dry-run=all', 'keelson supports none, client and server'],
  ['apply -f - --applyset set', '--applyset needs --prune'],
  ['apply -f - --prune -l a --prune-allowlist Secret', 'takes GROUP/VERSION/KIND'],
  ['apply -f - -l absent', 'no objects passed to apply'],
  ['delete cm c -l a', 'a name cannot be combined'],
  ['delete cm c --force --grace-period 5', '--force cannot be combined'],
  ['edit', 'edit needs exactly one of'],
])('%s is refused in one line', async (line, message) => {
  const result = await keelson(line.split(' '), { input: stringify(map({})) });
  expect(result).toEqual({ stdout: '', stderr: expect.stringMatching(/^error: .*\n$/), code: 1 });
  expect(result.stderr).toContain(message);
});

test.each([
  ['apply -f - --prune', 1, '--prune needs --applyset, -l or --all'],
  ['apply -f - --force --dry-run=server', 1, '--force cannot be combined with --dry-run=server'],
  ['diff -f - --force-conflicts', 2, '--force-conflicts needs --server-side'],
  ['--request-timeout soon diff -f -', 2, 'must be a duration'],
  ['edit -f -', 1, 'it is in the namespace "elsewhere"'],
  ['delete cm -l ,', 1, 'selector'],
])('%s is refused in one line', async (line, code, message) => {
  const { run } = await inNamespace();
  const result = await run(line, [named(ConfigMap, 'c', { metadata: { namespace: 'elsewhere' } })]);
  expect([result.code, result.stderr.split('\n')]).toEqual([code, [expect.stringContaining(message), '']]);
});

test('emptying the file after a mistake keeps what was written before', async () => {
  const { kube, run } = await inNamespace();
  await kube.create(deployment('web'));
  const KUBE_EDITOR = program(`const text = fs.readFileSync(file, 'utf8');
    fs.writeFileSync(file, text.includes('# error') ? '' : text.replace('replicas: 1', 'replicas: -8'))`);
  const { stderr, code } = await run('edit deploy web', [], { KUBE_EDITOR, TMPDIR: folderWith() });
  expect([code, readFileSync(/kept in (.*)\n$/.exec(stderr)[1], 'utf8')]).toEqual([
    1,
    expect.stringContaining('replicas: -8'),
  ]);
});

test('-R goes into subfolders, and --context picks where to', async () => {
  const kube = await freshClient();
  const config = parse(readFileSync(kubeconfigWith(adminEntries())));
  config.contexts.push({ name: 'other', context: { ...config.contexts[0].context, namespace: kube.namespace } });
  const cwd = folderWith({
    config: stringify(config),
    'in/a.yaml': stringify(map({}, 'a')),
    'in/below/b.yaml': stringify(map({}, 'b')),
  });
  const applied = (...flags) =>
    keelson(['--context', 'other', 'apply', '-f', 'in', '--kubeconfig', 'config', ...flags], { cwd });
  expect(await applied()).toEqual(succeeded('configmap/a created\n'));
  expect(await applied('-R')).toEqual(succeeded('configmap/a unchanged\nconfigmap/b created\n'));
  expect((await kube.list(ConfigMap)).items).toHaveLength(2);
});

test('--concurrency limits how many objects go at once, and the output keeps its order', async () => {
  const kube = await freshClient();
  const { cluster, listener } = await front();
  let [open, most] = [0, 0];
  listener.on('request', (request, response) => {
    if (request.method !== 'POST') return;
    most = Math.max(most, ++open);
    response.once('prefinish', () => open--);
  });
  const names = Array.from({ length: 30 }, (_, index) => `c${index}`);
  const result = await keelson(['apply', '-f', '-', '--concurrency', '3'], {
    input: stringifyAll(names.map((name) => map({}, name))),
    env: { KUBECONFIG: kubeconfigWith({ cluster, user: {}, namespace: kube.namespace }) },
  });
  expect(result).toEqual(
    succeeded(
      names
        .map(
          (name) => `configmap/${name} created
`,
        )
        .join(''),
    ),
  );
  expect(most).toBeGreaterThan(1);
  expect(most).toBeLessThanOrEqual(3);
});
