import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { build } from '../../src/entry/kustomize.js';
import { folderWith } from '../support/files.js';
import { programIn } from '../support/programs.js';

/** A folder with a chart, and a stand-in for helm that records its arguments. */
function setUp() {
  const top = folderWith({ 'app/charts/web/values.yaml': '', 'outside/web/values.yaml': 'a: b' });
  const log = join(top, 'log');
  const command = programIn(
    top,
    'helm.cjs',
    `fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify(args) + '\\n');`,
  );
  return {
    top,
    inflate: (chart, fields, helm = { command }) =>
      build({ helmCharts: [{ name: 'web', ...chart }], ...fields }, { cwd: join(top, 'app'), helm }),
    calls: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []).map((line) => JSON.parse(line)),
  };
}

test('a chart needs leave to run helm, and a helm to run', async () => {
  const { top, inflate } = setUp();
  await expect(inflate({}, {}, false)).rejects.toThrow('needs --enable-helm');
  await expect(inflate({}, {}, { command: join(top, 'absent') })).rejects.toThrow('absent was not found');
});

test('no text of a kustomization becomes an option of helm', async () => {
  const { inflate, calls } = setUp();
  const text = '--post-renderer=program';
  const fields = ['name', 'version', 'releaseName', 'namespace', 'nameTemplate', 'kubeVersion'];
  await inflate({
    ...Object.fromEntries(fields.map((field) => [field, text])),
    apiVersions: [text],
    repo: 'https://t.example',
  });
  expect(calls().map(([verb]) => verb)).toEqual(['pull', 'template']);
  for (const args of calls()) {
    expect(args[args.indexOf('--') + 1]).toBe(text);
    expect(args.slice(1, args.indexOf('--')).filter((arg) => !/^--(?!post-renderer)/.test(arg))).toEqual([]);
  }
});

test.each([
  [{ name: 'absent' }, {}, 'no "repo" to pull it from'],
  [{ name: 'absent', repo: '--debug' }, {}, '"repo" must be'],
  [{ name: '../absent', repo: 'oci://t.example' }, {}, '"name" a chart in it'],
  [{ name: '../../outside/web' }, {}, 'lies outside'],
  [{}, { helmGlobals: { chartHome: '../outside' } }, 'lies outside'],
  [{}, { helmGlobals: { configHome: '../outside' } }, 'lies outside'],
  [{ nameTemplate: '{{ env "HOME" }}' }, {}, 'may not use env'],
  [{ nameTemplate: 'a{{ "}}" }}{{ "$HOME"|expandenv}}' }, {}, 'may not use expandenv'],
  [{ nameTemplate: '{{(getHostByName "localhost")}}' }, {}, 'may not use getHostByName'],
  [{ valuesFile: '../outside/web/values.yaml' }, {}, 'lies outside'],
  [{ additionalValuesFiles: ['../outside/web/values.yaml'] }, {}, 'lies outside'],
])('%j with %j is refused before helm runs', async (chart, fields, message) => {
  const { inflate, calls } = setUp();
  await expect(inflate(chart, fields)).rejects.toThrow(message);
  expect(calls()).toEqual([]);
});

test.each([
  ['directly', { 'charts/web/link': '../../../outside' }],
  ['by way of a folder inside the root', { 'charts/web/link': '..', 'charts/onward': '../../outside' }],
])('a chart cannot link out of the root %s', async (_, links) => {
  const { top, inflate, calls } = setUp();
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(top, 'app', path));
  await expect(inflate({})).rejects.toThrow('lies outside');
  expect(calls()).toEqual([]);
});

test('a name template may have the word env outside its braces', async () => {
  const { inflate, calls } = setUp();
  await inflate({ nameTemplate: 'env-{{ lower "A" }}-env' });
  expect(calls()[0]).toContain('--name-template=env-{{ lower "A" }}-env');
});

test('of configHome, helm gets only a copy of the registry logins', async () => {
  const auths = { 't.example': { auth: 'dTpw' } };
  const cwd = folderWith({
    'charts/web/values.yaml': '',
    'home/registry/config.json': JSON.stringify({ auths, credsStore: 'program' }),
  });
  const code = `const { env } = process, logins = JSON.parse(fs.readFileSync(env.HELM_REGISTRY_CONFIG));
    const folders = ['CONFIG_HOME', 'CACHE_HOME', 'DATA_HOME', 'PLUGINS'].map((name) => env['HELM_' + name]);
    console.log(JSON.stringify({ kind: 'Seen', metadata: { name: 's' }, logins, folders }));`;
  const { objects } = await build(
    { helmCharts: [{ name: 'web' }], helmGlobals: { configHome: 'home' } },
    { cwd, helm: { command: programIn(cwd, 'helm.cjs', code) } },
  );
  expect(objects[0].logins).toEqual({ auths });
  expect(objects[0].folders).toEqual(Array(4).fill(expect.stringContaining('keelson-build-')));
});

test.each([
  [false, '2021-02-03', [expect.stringMatching(/values\.yaml:1: this date stays as written/)]],
  [true, '2021-02-03T00:00:00Z', []],
])('values that are merged keep their types, with bugCompatible %s', async (bugCompatible, day, warned) => {
  const cwd = folderWith({ 'charts/web/values.yaml': 'day: 2021-02-03\ncount: "1"\n' });
  const code = "console.log('kind: Values\\nmetadata: {name: v}\\n' + fs.readFileSync('values-0.yaml'));";
  const { objects, warnings } = await build(
    { helmCharts: [{ name: 'web', valuesInline: { count: 7 } }] },
    { cwd, bugCompatible, helm: { command: programIn(cwd, 'helm.cjs', code) } },
  );
  expect(objects).toMatchObject([{ day, count: 7 }]);
  expect(warnings.map(({ message }) => message)).toEqual(warned);
});
