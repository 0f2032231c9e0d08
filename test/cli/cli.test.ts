import { describe, expect, test } from 'vitest';

import { parseJson } from '../../src/entry/index.js';
import { parse, stringify, stringifyAll } from '../../src/entry/yaml.js';
import { adminEntries, freshClient, kubeconfigWith } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, deployment, named, Widget } from '../support/objects.js';
import { keelson } from '../support/run.js';
import { closedPort } from '../support/stand-in.js';

const map = stringify(named(ConfigMap, 'c'));
const succeeded = (stdout) => ({ stdout, stderr: '', code: 0 });

test('apply takes a file, a folder, standard input and a kustomization', async () => {
  const { namespace } = await freshClient();
  const cwd = folderWith({
    'k8s/c.yaml': map,
    'k8s/web.yml': stringify(deployment('web')),
    'kustomization.yaml': 'resources: [k8s/c.yaml]\nnamePrefix: k-',
  });
  const apply = (args, input) => keelson(['-n', namespace, 'apply', ...args], { cwd, input });
  expect(await apply(['-f', 'k8s/c.yaml'])).toEqual(succeeded('configmap/c created\n'));
  expect(await apply(['-f=k8s'])).toEqual(succeeded('configmap/c unchanged\ndeployment.apps/web created\n'));
  expect(await apply(['-f', '-'], `${map}data: {a: b}`)).toEqual(succeeded('configmap/c configured\n'));
  expect(await apply(['-k', '.'])).toEqual(succeeded('configmap/k-c created\n'));
});

test('get prints JSON, YAML and names', async () => {
  const kube = await freshClient();
  const widget = await kube.create(named(Widget, 'w', { spec: { id: 9007199254740993n } }));
  delete widget.metadata.managedFields;
  await kube.create(deployment('web'));
  const get = (...args) => keelson(['get', ...args, '-n', kube.namespace]);
  expect(parseJson((await get('widget', 'w', '-o', 'json')).stdout)).toEqual(widget);
  expect(parse((await get('widgets.t.example', '-oyaml')).stdout)).toMatchObject({ kind: 'List', items: [widget] });
  expect(await get('deploy,Widget', '-o', 'name', '-l', 'app')).toEqual(succeeded('deployment.apps/web\n'));
  expect(await get('widget/no', 'widget/w', '-o', 'name')).toEqual({
    stdout: 'widget.t.example/w\n',
    stderr: 'error: widgets.t.example "no" not found (NotFound)\n',
    code: 1,
  });
});

test('build prints the objects, and warnings apart from them', async () => {
  const cwd = folderWith({ 'kustomization.yaml': 'resources: [c.yaml]', 'c.yaml': `${map}data:\n  day: 2024-03-01\n` });
  expect(await keelson(['build'], { cwd })).toEqual({
    stdout: stringifyAll([named(ConfigMap, 'c', { data: { day: '2024-03-01' } })]),
    stderr: expect.stringMatching(/^warning: c.yaml:6: this date stays as written; kustomize would .*\n$/),
    code: 0,
  });
});

describe('a mistake gets one line and exit status 1', () => {
  function expectOneLine(result, start) {
    expect(result).toEqual({ stdout: '', stderr: expect.stringMatching(/^error: .*\n$/), code: 1 });
    expect(result.stderr).toContain(start);
  }

  test.each([
    ['b: [1\n', 'bad.yaml:6:4: this bracket is never closed'],
    ['{"a": 1,, "b": 2}', 'bad.yaml:6:9: '],
    ['metadata: {name: x}', 'bad.yaml:6:1: this object has no kind'],
    ['apiVersion: v1\nkind: Pod', 'bad.yaml:6:1: this Pod has no metadata.name'],
  ])('and applies nothing: %j', async (text, message) => {
    const kube = await freshClient();
    const cwd = folderWith({ 'good.yaml': map, 'bad.yaml': `${map}---\n${text}` });
    expectOneLine(
      await keelson(['apply', '-n', kube.namespace, '-f', 'good.yaml', '-f', 'bad.yaml'], { cwd }),
      message,
    );
    expect((await kube.list(ConfigMap)).items).toEqual([]);
  });

  test.each([
    [['apply', '-f', 'absent.yaml'], '', 'absent.yaml: no such file or directory'],
    [['apply', '-f', '-'], '# nothing', 'no objects passed to apply'],
    [['apply', '-f', '-'], map.replace('ConfigMap', 'ConfigMop'), '<stdin>:1: configmop/c: '],
    [['apply', '-f', '-', '--made-up=hunter2'], map, "unknown option '--made-up'\n"],
    [['aply'], '', 'did you mean "apply"?'],
    [['get', 'deploymnts', '-o', 'name'], '', 'did you mean "deployments"?'],
    [['build', 'absent'], '', 'absent: no such directory'],
  ])('%j', async (args, input, message) => {
    expectOneLine(await keelson(args, { input }), message);
  });

  test('an unreachable or untrusted server, however many objects there are', async () => {
    const input = stringifyAll(['a', 'b'].map((name) => named(ConfigMap, name)));
    for (const server of [`https://127.0.0.1:${await closedPort()}`, adminEntries().cluster.server]) {
      expectOneLine(
        await keelson(['apply', '-f', '-', '--kubeconfig', kubeconfigWith({ cluster: { server } })], { input }),
        server,
      );
    }
  });
});
