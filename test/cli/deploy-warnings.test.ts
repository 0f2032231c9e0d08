import { expect, test } from 'vitest';

import { stringifyAll } from '../../src/entry/yaml.js';
import { namesOf } from '../support/apply.js';
import { freshClient, kubeconfigWith, uniqueName } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { front } from '../support/gateways.js';
import { ConfigMap, deployment, named, Namespace } from '../support/objects.js';
import { keelson } from '../support/run.js';

/** Runs a command line in a client's namespace, in a folder where `app.yaml` holds the objects. */
function run(kube, line, objects, env) {
  const cwd = folderWith({ 'app.yaml': stringifyAll(objects), 'blank.yaml': '# Nothing yet.\n' });
  return keelson([...line.split(' '), '-n', kube.namespace], { cwd, env });
}

test('each empty source is named when pruning, and only then', async () => {
  const kube = await freshClient();
  const line = 'apply -f app.yaml -f blank.yaml -f -';
  expect((await run(kube, line, [named(ConfigMap, 'a')])).stderr).toBe('');
  const { stderr } = await run(kube, `${line} --prune --applyset set`, [named(ConfigMap, 'a')]);
  expect(stderr.trimEnd().split('\n')).toEqual([
    expect.stringMatching(/blank\.yaml: it holds no objects/),
    expect.stringMatching(/(?:stdin|standard input).*: it holds no objects/i),
  ]);
});

test.each(['apply', 'apply --server-side', 'create', 'diff'])(
  "the server's warning to %s names the file and the object",
  async (verb) => {
    const env = [1, 2].map((value) => ({ name: 'TWICE', value: String(value) }));
    const web = deployment('web', [{ name: 'app', image: 'a', env: verb.includes('side') ? [] : env }]);
    web.spec.template.spec.nodeSelector = { 'beta.kubernetes.io/os': 'linux' };
    const { stderr } = await run(await freshClient(), `${verb} -f app.yaml`, [named(ConfigMap, 'a'), web]);
    expect(stderr).toMatch(/app\.yaml:\d+.*deployment\.apps\/web: .*beta\.kubernetes\.io\/os/);
  },
);

test('diff goes on past an object that is refused, and exits with 2', async () => {
  const objects = [named(ConfigMap, 'Not A Name'), named(ConfigMap, 'fine')];
  const { stdout, stderr, code } = await run(await freshClient(), 'diff -f app.yaml', objects);
  expect([stdout, stderr, code]).toEqual([
    expect.stringContaining('+  name: fine'),
    expect.stringContaining('Not A Name'),
    2,
  ]);
});

test('a server dry run names what is in a Namespace that does not exist yet', async () => {
  const namespace = uniqueName();
  const objects = [named(Namespace, namespace), named(ConfigMap, 'a')];
  expect(await run({ namespace }, 'apply -f app.yaml --dry-run=server', objects)).toMatchObject({
    stderr: expect.stringContaining('configmap/a: its Namespace does not exist yet, so the server has not checked it'),
    code: 0,
  });
});

test('--force goes with --prune and --applyset', async () => {
  const kube = await freshClient();
  const line = 'apply -f app.yaml --force --prune --applyset set';
  const frozen = (value) => named(ConfigMap, 'frozen', { immutable: true, data: { value } });
  await run(kube, line, [frozen('a'), named(ConfigMap, 'old')]);
  expect(await run(kube, line, [frozen('b')])).toMatchObject({ stderr: '', code: 0 });
  expect(await namesOf(kube, ConfigMap)).toEqual(['frozen']);
});

test('a cluster-scoped object that goes although a namespace was named gets a warning', async () => {
  const kube = await freshClient();
  const labels = { app: kube.namespace };
  const volume = named({ apiVersion: 'v1', kind: 'PersistentVolume' }, kube.namespace, {
    metadata: { labels },
    spec: { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], hostPath: { path: '/data' } },
  });
  await run(kube, 'apply -f app.yaml', [volume]);
  const rest = [named(ConfigMap, 'a', { metadata: { labels } })];
  const pruned = await run(kube, `apply -f app.yaml --prune -l app=${labels.app} --dry-run=server`, rest);
  expect(pruned.stderr).toContain('it is pruned although a namespace was named');
  const deleted = await run(kube, 'delete -f app.yaml --wait=false', [volume]);
  expect(deleted.stderr).toContain('it is deleted although a namespace was named');
});

test('a Status of Success does not end the wait for a deletion', async () => {
  const kube = await freshClient();
  const held = await kube.create(named(ConfigMap, 'held'));
  const success = [200, { apiVersion: 'v1', kind: 'Status', status: 'Success' }];
  const { cluster } = await front({ answers: ({ method }) => (method === 'DELETE' ? success : undefined) });
  const env = { KUBECONFIG: kubeconfigWith({ cluster }) };
  expect(await run(kube, 'delete -f app.yaml --timeout 1s', [held], env)).toMatchObject({
    stderr: expect.stringContaining('configmap/held'),
    code: 1,
  });
});

test("a proxy's empty reply is not taken for a server without kinds", async () => {
  const kube = await freshClient();
  await run(kube, 'apply -f app.yaml --applyset set --prune', [deployment('web')]);
  const isIndex = ({ url, headers }) =>
    /^\/apis?(?:\/apps)?(?:\?|$)/.test(url) && !headers.accept.includes('apidiscovery');
  const { cluster } = await front({ answers: (request) => (isIndex(request) ? [200, {}] : undefined) });
  const env = { KUBECONFIG: kubeconfigWith({ cluster }) };
  for (const line of ['api-versions', 'types --from-cluster -o kinds', 'apply -f app.yaml --applyset set --prune']) {
    expect(await run(kube, line, [named(ConfigMap, 'a')], env)).toMatchObject({
      stderr: expect.stringContaining('is it a Kubernetes API server?'),
      code: 1,
    });
  }
});

test("each verb takes the build's flags with -k, where --warnings-as-errors counts no warning of the build", async () => {
  const kube = await freshClient();
  const cwd = folderWith({
    'outside.env': 'level=debug\n',
    'app/kustomization.yaml': `
configMapGenerator: [{name: outside, envs: [../outside.env], behavior: add}]
`,
  });
  const verb = (name, ...flags) => keelson([name, '-k', 'app', '-n', kube.namespace, ...flags], { cwd });
  const flags = ['--load-restrictor', 'LoadRestrictionsNone', '--warnings-as-errors'];
  expect(await verb('apply')).toMatchObject({ code: 1, stderr: expect.stringContaining('outside.env') });
  for (const name of ['create', 'apply', 'diff', 'delete']) {
    expect(await verb(name, ...flags)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('it means create'),
    });
  }
  expect(await keelson(['apply', '-f', 'app', '--enable-helm'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/--enable-helm.*--filename/),
  });
});

test('of two -k the last wins, with a warning', async () => {
  const kube = await freshClient();
  const generating = (name) => [`${name}/kustomization.yaml`, `configMapGenerator: [{name: ${name}}]`];
  const cwd = folderWith(Object.fromEntries(['a', 'b'].map(generating)));
  const { stdout, stderr } = await keelson(['apply', '-k', 'a', '-k', 'b', '-n', kube.namespace], { cwd });
  expect(stdout).toMatch(/^configmap\/b-\w+ created\n$/);
  expect(stderr).toBe('warning: apply takes one -k, so it reads only the last one\n');
});

test('apply says that a forgotten --- loses an object', async () => {
  const kube = await freshClient();
  const input = ['a', 'b'].map((name) => stringifyAll([named(ConfigMap, name)])).join('');
  const { stderr } = await keelson(['apply', '-f', '-', '-n', kube.namespace], { input });
  expect(stderr).toBe(
    'warning: <stdin>:5: another object starts here, so the ConfigMap before it is lost; put --- before this line\n',
  );
});

test("a diff's comment has what the offline check has found", async () => {
  const namespace = uniqueName();
  const web = deployment('web', undefined, { replicas: -1 });
  const input = stringifyAll([named(Namespace, namespace), { ...web, metadata: { ...web.metadata, namespace } }]);
  await freshClient();
  const { stdout } = await keelson(['diff', '-f', '-', '-o', 'markdown'], { input });
  expect(stdout).toMatch(/\*\*Warnings\*\*\n\n(?:- `.*`\n)*- `.*spec.replicas: -1 is less than 0`\n/);
});
