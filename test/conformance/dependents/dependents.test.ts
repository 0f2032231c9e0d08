// Other people's packages, installed by npm with the alias in place of client-node. Each does its main job on the real
// API server, as one of two users who have rights in different namespaces.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { PEER_FLAGS } from '../../../scripts/client-node-originals.mjs';
import { root } from '../../../scripts/project.mjs';
import { apply } from '../../../src/entry/apply.js';
import { stringify } from '../../../src/entry/yaml.js';
import { adminEntries, clientFor, eventually, freshClient, kubeconfigWith } from '../../support/cluster.js';
import { folderWith } from '../../support/files.js';
import { definition, named } from '../../support/objects.js';
import { canUnshare, node, run } from '../../support/run.js';

const DEPENDENTS = {
  'kubernetes-fluent-client': '3.11.11',
  '@dot-i/k8s-operator': '1.3.9',
  '@codedependant/kubernetes-leader-election': '1.0.1',
};
const JOBS = [
  ['fluent-client.mjs', ['red', 'blue', 404]],
  ['operator.cjs', [['web.example/clean-up'], { phase: 'Served' }]],
  ['leader-election.cjs', [['first'], true, 'second']],
] as const;
const SITES = definition('Site', 'web.example');
const RBAC = 'rbac.authorization.k8s.io';

const project = mkdtempSync(join(tmpdir(), 'keelson-dependents-'));
const readJson = (file: string) => JSON.parse(readFileSync(join(project, file), 'utf8'));

async function succeed(program: string, args: string[], cwd = project) {
  const { stdout, stderr, code } = await run(program, args, { cwd });
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

const npm = (args: string[], cwd?: string) =>
  succeed('npm', [...args, '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'], cwd);
const alias = (...args: string[]) =>
  succeed(process.execPath, [join(root, 'dist/cli/keelson.js'), 'alias-client-node', ...args]);

/** The package behind each copy of client-node in the lockfile, after `npm install` has brought that up to date. */
async function lockedCopies() {
  await npm(['install', '--package-lock-only']);
  return Object.entries<{ name?: string; version: string }>(readJson('package-lock.json').packages)
    .filter(([path]) => path.endsWith('/@kubernetes/client-node'))
    .map(([, { name = 'original', version }]) => `${name} ${version}`)
    .sort();
}

beforeAll(async () => {
  const archive = await npm(['pack', '--silent', '--pack-destination', project], root);
  const dependencies = { ...DEPENDENTS, keelson: `file:${archive.split('\n').at(-1)}` };
  writeFileSync(join(project, 'package.json'), JSON.stringify({ dependencies }));
  writeFileSync(join(project, 'sites.yaml'), stringify(SITES));
  for (const [file] of JOBS) cpSync(new URL(file, import.meta.url), join(project, file));

  expect(await lockedCopies()).toEqual(expect.arrayContaining(['original 0.20.0', 'original 1.4.0']));
  await alias('1.4.0');
  expect(await lockedCopies()).toEqual(['keelson-client-node 1.4.0']);
  await alias('0.22.3', '--for', '@dot-i/k8s-operator');
  expect(await lockedCopies()).toEqual(['keelson-client-node 0.22.3', 'keelson-client-node 1.4.0']);
  await npm(['ci']);
}, 600_000);
afterAll(() => rmSync(project, { recursive: true }));

test('npm has installed no client-node, and one keelson, and finds the tree valid', async () => {
  const names = readdirSync(join(project, 'node_modules'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?:client-node|keelson)[\\/]package.json$/.test(file))
    .map((file): string => readJson(join('node_modules', file)).name);
  expect(names.sort()).toEqual(['keelson', 'keelson-client-node', 'keelson-client-node']);
  await npm(['ls', '--all']);
});

/** A ServiceAccount that may do the three jobs in a new namespace and in no other. That namespace has a Site. */
async function newUser() {
  const kube = await freshClient();
  const { namespace } = kube;
  const subjects = [{ kind: 'ServiceAccount', name: 'worker', namespace }];
  const grant = (kind: string, rule: object) => [
    named({ apiVersion: `${RBAC}/v1`, kind }, namespace, { rules: [rule] }),
    named({ apiVersion: `${RBAC}/v1`, kind: `${kind}Binding` }, namespace, {
      roleRef: { apiGroup: RBAC, kind, name: namespace },
      subjects,
    }),
  ];
  await apply(kube, [
    SITES,
    named({ apiVersion: 'web.example/v1', kind: 'Site' }, 'shop'),
    named({ apiVersion: 'v1', kind: 'ServiceAccount' }, 'worker'),
    ...grant('ClusterRole', { apiGroups: ['*'], resources: ['customresourcedefinitions'], verbs: ['create'] }),
    ...grant('Role', { apiGroups: ['*'], resources: ['configmaps', 'leases', 'sites', 'sites/status'], verbs: ['*'] }),
  ]);
  const request = named({ apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest' }, 'worker', { spec: {} });
  const { token } = (await kube.create(request)).status;
  const kubeconfig = kubeconfigWith({ cluster: adminEntries().cluster, user: { token }, namespace });
  const own = clientFor(kubeconfig);
  await eventually(() => own.list({ apiVersion: 'web.example/v1', kind: 'Site' })).toBeDefined();
  return { name: `system:serviceaccount:${namespace}:worker`, namespace, token, kubeconfig };
}

/** The variables of a Pod. The elector does nothing without them. */
function podVariables() {
  const { hostname, port } = new URL(adminEntries().cluster.server);
  return { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port, HOME: folderWith() };
}

/** Runs Node with a ServiceAccount's files where a Pod has them, in a mount namespace of its own. */
function nodeInPod({ token, namespace }, args: string[], options: object) {
  const ca = readFileSync(adminEntries().cluster['certificate-authority']);
  const files = Object.entries({ token, namespace, 'ca.crt': ca });
  const mounted = folderWith(
    Object.fromEntries(files.map(([name, text]) => [`secrets/kubernetes.io/serviceaccount/${name}`, text])),
  );
  const shell = ['sh', '-c', 'mount --bind "$0" /var/run && exec "$@"', mounted, process.execPath];
  return run('unshare', ['--map-root-user', '--mount', ...shell, ...args], options);
}

describe.each(JOBS)('%s', (file, job) => {
  async function expectJobAs(user, KUBECONFIG: string, start: typeof node) {
    const options = { cwd: project, env: { ...podVariables(), KUBECONFIG } };
    const { stdout, stderr, code } = await start([...PEER_FLAGS, file, user.namespace], options);
    expect({ stderr, code }).toEqual({ stderr: '', code: 0 });
    expect(JSON.parse(stdout)).toEqual({ job, refusal: expect.stringContaining(`User "${user.name}" cannot`) });
  }

  test("does its job as the kubeconfig's user", async () => {
    const user = await newUser();
    await expectJobAs(user, user.kubeconfig, node);
  });

  test.skipIf(!canUnshare)("in a Pod too, and not as the Pod's account", async () => {
    const [user, account] = [await newUser(), await newUser()];
    await expectJobAs(user, user.kubeconfig, (args, options) => nodeInPod(account, args, options));
  });

  test.skipIf(!canUnshare)("with no kubeconfig, does it as the Pod's account", async () => {
    const account = await newUser();
    await expectJobAs(account, '', (args, options) => nodeInPod(account, args, options));
  });
});
