// An ApplySet passes from keelson 0.1.0 or kubectl to today's command and back, and each prunes exactly what has left.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

import { beforeAll, describe, expect, test } from 'vitest';

import { cli } from '../../scripts/project.mjs';
import { stringifyAll } from '../../src/entry/yaml.js';
import { freshClient, kubeconfigWith } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { front } from '../support/gateways.js';
import { ConfigMap, Deployment, deployment, named, Secret, Widget } from '../support/objects.js';
import { keelson, node, run } from '../support/run.js';
import { buildRelease, lacksRelease } from './releases.js';
import { lacks } from './requirements.js';

const ClusterRole = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' };
const Role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role' };
const ServiceAccount = { apiVersion: 'v1', kind: 'ServiceAccount' };
const KINDS = [ClusterRole, ConfigMap, Deployment, Role, Secret, ServiceAccount, Widget];
const HOLDER = 'applyset.keelson/holder';
/** More than the last-applied annotation can hold. */
const OVERSIZE = 'x'.repeat(300_000);

const MODES = [
  ['client-side', 'Secret'],
  ['client-side', 'ConfigMap'],
  ['server-side', 'Secret'],
  ['server-side', 'ConfigMap'],
];

/** A tool has `run`, and `canApply` if there are members that it cannot write. */
const today = { run: keelson };

describe.skipIf(lacksRelease('0.1.0'))('an ApplySet of keelson 0.1.0', () => {
  let release;
  beforeAll(async () => {
    release = await buildRelease('0.1.0');
    return release.remove;
  }, 600_000);

  const released = { run: (args, options) => node([release.cli, ...args], options) };
  roundTrips(released, released);
});

describe.skipIf(lacks('kubectl'))('an ApplySet of kubectl', () => {
  const kubectl = {
    run: (args, options) =>
      run('kubectl', args, { ...options, env: { KUBECTL_APPLYSET: 'true', KUBECACHEDIR: folderWith() } }),
    // kubectl prunes such members, though it cannot apply them.
    canApply: ({ metadata, data }, { home, isServerSide }) =>
      (metadata.namespace ?? home) === home && (isServerSide || data?.text !== OVERSIZE),
  };
  // kubectl has no verb that deletes a set.
  roundTrips(kubectl, today);
});

function roundTrips(other, deleter) {
  test.each(MODES)('is taken over and handed back: %s, with a %s as parent', async (mode, parentKind) => {
    const set = await newSet(mode, parentKind);
    const { batch, lone } = set;
    const first = await set.deploy(other, 'first', [...batch('a'), ...batch('b'), ...batch('c'), lone(Role, 1)]);
    await set.expectNoChange(today, first);

    // Batch b passes through today's command, and batch d is its own, as are a kind and a namespace.
    const second = [...batch('b'), ...batch('c'), ...batch('d'), lone(ServiceAccount, 2)];
    await set.expectNoChange(today, await set.deploy(today, 'second', second));
    expect(await set.holder()).toBeUndefined();

    await set.deploy(other, 'third', [...batch('c'), ...batch('e')]);
    await set.delete(deleter);
  });

  test.each([MODES[0], MODES[3]])(
    'is handed back after a run that was killed: %s, with a %s as parent',
    async (mode, parentKind) => {
      const set = await newSet(mode, parentKind);
      const { batch, lone } = set;
      await set.deploy(other, 'first', [...batch('a'), ...batch('b'), lone(Role, 1)]);
      await set.deployUntilKilled([...batch('b'), ...batch('c'), lone(ServiceAccount, 2)]);

      await set.deploy(other, 'second', [...batch('b'), ...batch('d')]);
      expect(await set.holder()).toBeUndefined();
      await set.deploy(today, 'third', batch('d'));

      await set.deployUntilKilled([...batch('e'), lone(Role, 1)]);
      await set.delete(deleter);
    },
  );
}

/** A set that does not exist yet, in four new namespaces, among objects that no run on it may touch. */
async function newSet(mode, parentKind) {
  const [kube, ...others] = await Promise.all([freshClient(), freshClient(), freshClient(), freshClient()]);
  const namespaces = [kube, ...others].map(({ namespace }) => namespace);
  const [home, , , away] = namespaces;
  const isServerSide = mode === 'server-side';
  const parent = named(parentKind === 'Secret' ? Secret : ConfigMap, 'set', { metadata: { namespace: home } });
  const flagsFor = (name) => ['-n', home, `--applyset=${parentKind === 'Secret' ? '' : 'configmaps/'}${name}`];
  const applying = (name) => ['-f', '-', '--prune', ...flagsFor(name), ...(isServerSide ? ['--server-side'] : [])];

  const batch = (name) => [
    ...[home, away].flatMap((namespace) => [
      named(ConfigMap, name, { metadata: { namespace }, data: { text: name } }),
      named(Widget, name, { metadata: { namespace }, spec: { size: 1 } }),
    ]),
    named(ConfigMap, `${name}-oversize`, { metadata: { namespace: home }, data: { text: OVERSIZE } }),
    withMetadata(deployment(name), { namespace: home }),
    named(ClusterRole, `${home}-${name}`),
  ];
  /** The only member of its kind, in a namespace that has no other, which only the parent's record leads to. */
  const lone = (kind, index) => named(kind, 'lone', { metadata: { namespace: namespaces[index] } });

  const everything = async () => {
    const lists = KINDS.flatMap((kind) =>
      kind === ClusterRole ? [kube.list(kind)] : namespaces.map((namespace) => kube.list(kind, { namespace })),
    );
    const objects = (await Promise.all(lists)).flatMap(({ items }) => items);
    const isOurs = ({ kind, metadata }) => kind !== 'ClusterRole' || metadata.name.startsWith(home);
    return new Map(objects.filter(isOurs).map((object) => [keyOf(object), object]));
  };

  await succeeding(today, ['apply', ...applying('neighbour')], batch('neighbour'));
  await succeeding(today, ['apply', '-f', '-'], batch('loose'));
  const bystanders = await everything();

  /** The objects besides the bystanders, none of which may have changed. */
  const present = async () => {
    const objects = await everything();
    for (const [key, { metadata }] of bystanders) {
      expect(objects.get(key)?.metadata.resourceVersion, key).toBe(metadata.resourceVersion);
      objects.delete(key);
    }
    return objects;
  };
  const members = async () => {
    const objects = await present();
    objects.delete(keyOf(parent));
    return objects;
  };
  const holder = async () => (await kube.get(parent)).metadata.annotations[HOLDER];

  return {
    batch,
    lone,
    holder,

    /**
     * Applies those objects that the tool can, and gives that input. Each gets a label of this `step`, so the label
     * that another tool wrote in the step before must go.
     */
    async deploy(tool, step, objects) {
      const input = objects
        .filter((object) => tool.canApply?.(object, { home, isServerSide }) ?? true)
        .map((object) => withMetadata(object, { labels: { [step]: 'step' } }));
      const before = await members();
      const { stdout } = await succeeding(tool, ['apply', ...applying('set')], input);
      const after = await members();

      expect([...after.keys()].sort()).toEqual(input.map(keyOf).sort());
      for (const [key, { metadata }] of after) {
        expect(Object.keys(metadata.labels).sort(), key).toEqual(['applyset.kubernetes.io/part-of', step]);
        if (before.has(key)) expect(metadata.uid, key).toBe(before.get(key).metadata.uid);
      }
      const gone = [...before].filter(([key]) => !after.has(key)).map(([, object]) => printedName(object));
      expect(stdout.match(/^\S+(?= pruned$)/gm)?.sort() ?? []).toEqual(gone.sort());
      return input;
    },

    async expectNoChange(tool, input) {
      const versions = async () => [...(await members())].map(([key, { metadata }]) => [key, metadata.resourceVersion]);
      const before = await versions();
      expect((await succeeding(tool, ['diff', ...applying('set')], input)).stdout).toBe('');
      await succeeding(tool, ['apply', ...applying('set')], input);
      expect(await versions()).toEqual(before);
    },

    /** Kills a run of today's command at its first deletion, when it has written every member and pruned none. */
    async deployUntilKilled(input) {
      const before = await members();
      const { cluster } = await front({
        answers: ({ method }) => (method === 'DELETE' ? (child.kill('SIGKILL'), [503, {}]) : undefined),
      });
      const args = [cli, 'apply', ...applying('set'), '--kubeconfig', kubeconfigWith({ cluster })];
      const child = spawn(process.execPath, args, { stdio: ['pipe', 'ignore', 'ignore'] });
      child.stdin.end(stringifyAll(input));
      expect(await once(child, 'close')).toEqual([null, 'SIGKILL']);
      expect(await holder()).toContain('writing');
      expect(new Set((await members()).keys())).toEqual(new Set([...before.keys(), ...input.map(keyOf)]));
    },

    async delete(tool) {
      await succeeding(tool, ['delete', ...flagsFor('set')]);
      expect([...(await present()).keys()]).toEqual([]);
    },
  };
}

async function succeeding(tool, args, objects = []) {
  const result = await tool.run(args, { input: stringifyAll(objects) });
  expect(result.code, result.stderr + result.stdout.slice(0, 2000)).toBe(0);
  return result;
}

function withMetadata(object, metadata) {
  return { ...object, metadata: { ...object.metadata, ...metadata } };
}

function keyOf({ kind, metadata }) {
  return [kind, metadata.namespace, metadata.name].filter(Boolean).join('/');
}

/** Such as `deployment.apps/web`. */
function printedName({ apiVersion, kind, metadata }) {
  return `${[kind.toLowerCase(), ...apiVersion.split('/').slice(0, -1)].join('.')}/${metadata.name}`;
}
