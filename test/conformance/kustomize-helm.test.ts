import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { stringify } from '../../src/entry/yaml.js';
import { folderWith } from '../support/files.js';
import { programIn } from '../support/programs.js';
import { keelson, run } from '../support/run.js';
import { listen } from '../support/stand-in.js';
import { lacks } from './requirements.js';

const annotated = (name, annotation) =>
  `{apiVersion: v1, kind: Pod, metadata: {name: ${name}, annotations: {${annotation}}}}`;
const CHART = {
  'Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.2.3\n',
  'values.yaml': 'a: chart\nnested: {b: chart, c: chart}\nlist: [chart]\n',
  'crds/widget.yaml': '{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: w}}',
  'templates/hook.yaml': annotated('hook', 'helm.sh/hook: pre-install'),
  'templates/test.yaml': annotated('test', 'helm.sh/hook: test'),
  'templates/placed.yaml': '{apiVersion: v1, kind: Service, metadata: {name: placed, namespace: elsewhere}}',
  'templates/settings.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  annotations: {count: 1}
data:
  values: {{ toJson .Values | quote }}
  namespace: {{ .Release.Namespace }}
  kube: {{ .Capabilities.KubeVersion.Version }}
  widgets: "{{ .Capabilities.APIVersions.Has "t.example/v1" }}"
`,
};
const chartAt = (folder) =>
  Object.fromEntries(Object.entries(CHART).map(([path, text]) => [`${folder}/${path}`, text]));
const VERSION_FLAGS = ['--helm-kube-version', '1.31.0', '--helm-api-versions', 't.example/v1'];
const valuesInline = { a: 'inline', nested: { b: 'inline', c: null, d: 1 }, list: ['inline'], text: 'true' };

async function expectSameBuild(cwd, flags = [], stderr = '', afterOurs = () => {}) {
  const args = ['build', '--enable-helm', ...flags];
  const ours = await keelson(args, { cwd });
  afterOurs();
  const theirs = await run('kustomize', args, { cwd });
  expect(theirs.code, theirs.stderr).toBe(0);
  expect(ours).toEqual({ stdout: theirs.stdout, stderr, code: 0 });
}

describe.skipIf(lacks('kustomize', 'helm'))("helmCharts gives kustomize's bytes", () => {
  test.each([
    { chart: { releaseName: undefined } },
    { chart: { releaseName: undefined, nameTemplate: 'templated' } },
    { chart: { namespace: 'own', includeCRDs: true, skipTests: true } },
    { chart: { skipHooks: true } },
    { flags: VERSION_FLAGS },
    { chart: { kubeVersion: '1.30.1', apiVersions: ['t.example/v2'] }, flags: VERSION_FLAGS },
    { chart: { valuesInline } },
    ...['merge', 'override', 'replace'].map((valuesMerge) => ({
      chart: { valuesInline, valuesMerge, valuesFile: 'one.yaml' },
    })),
    ...['merge', 'override'].map((valuesMerge) => ({
      chart: { valuesInline: { quoted: 7, plain: '5', day: '2020-01-01' }, valuesMerge, valuesFile: 'types.yaml' },
    })),
    { chart: { valuesFile: 'one.yaml', additionalValuesFiles: ['two.yaml'] } },
    { fields: { namespace: 'shop', namePrefix: 'p-' } },
    { chart: { namespace: 'own' }, fields: { namespace: 'shop' } },
    { fields: { buildMetadata: ['originAnnotations'], sortOptions: { order: 'fifo' } } },
    { fields: { helmGlobals: { chartHome: 'other' } } },
  ])('%j', async ({ chart, fields, flags }) => {
    const cwd = folderWith({
      ...chartAt(`${fields?.helmGlobals?.chartHome ?? 'charts'}/web`),
      'kustomization.yaml': stringify({ helmCharts: [{ name: 'web', releaseName: 'r', ...chart }], ...fields }),
      'one.yaml': 'a: one\nnested: {c: one}\nswitch: yes\nsize: 1e3\n',
      'types.yaml': 'quoted: "1"\nplain: 1\n9000: web\n',
      'two.yaml': 'a: two\n',
    });
    await expectSameBuild(
      cwd,
      flags,
      fields?.namespace ? expect.stringMatching(/^warning: .* does not reach .*\n$/) : '',
    );
  });

  test('for a chart in a repository, which is not left beside the input', async () => {
    const served = folderWith(chartAt('web'));
    const { port } = await listen(createServer(({ url }, response) => response.end(readFileSync(join(served, url)))));
    const repo = `http://127.0.0.1:${port}`;
    await run('helm', ['package', 'web'], { cwd: served });
    await run('helm', ['repo', 'index', '.', '--url', repo], { cwd: served });
    const helmCharts = [{ name: 'web', repo, version: '1.2.3', releaseName: 'r', valuesInline }];
    const cwd = folderWith({ 'kustomization.yaml': stringify({ helmCharts }) });
    await expectSameBuild(cwd, [], '', () => expect(readdirSync(cwd)).toEqual(['kustomization.yaml']));
  });
});

test.skipIf(lacks('helm'))('helm loads no plugin from configHome, and writes nothing there', async () => {
  const web = [{ apiVersion: 'v2', name: 'web', version: '1.2.3', urls: ['marked://127.0.0.1/web.tgz'] }];
  const index = stringify({ apiVersion: 'v1', entries: { web } });
  const { port } = await listen(createServer((_, response) => response.end(index)));
  const cwd = folderWith({
    'kustomization.yaml': stringify({
      helmGlobals: { configHome: 'home' },
      helmCharts: [{ name: 'web', repo: `http://127.0.0.1:${port}` }],
    }),
    // The index names a chart under the plugin's scheme.
    'home/.data/plugins/p/plugin.yaml': stringify({
      name: 'p',
      version: '1.0.0',
      downloaders: [{ command: 'mark.cjs', protocols: ['marked'] }],
    }),
  });
  programIn(join(cwd, 'home/.data/plugins/p'), 'mark.cjs', "fs.writeFileSync(`${__dirname}/ran`, '');");
  const before = readdirSync(cwd, { recursive: true });
  expect((await keelson(['build', '--enable-helm'], { cwd })).stderr).toContain('cannot pull the chart web');
  expect(readdirSync(cwd, { recursive: true })).toEqual(before);
});
