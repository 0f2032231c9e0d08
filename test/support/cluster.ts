import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, inject, onTestFinished, vi } from 'vitest';

import { createClient } from '../../src/client/create-client.js';
import { parse } from '../../src/yaml/parse.js';
import { stringify } from '../../src/yaml/stringify.js';
import { folderWith } from './files.js';
import { named, Namespace } from './objects.js';

export const uniqueName = () => `t-${randomUUID().slice(0, 8)}`;

/** A client that is closed when the test ends. */
export function clientFor(kubeconfig, options = {}) {
  const kube = createClient({ kubeconfig, ...options });
  onTestFinished(() => kube.close());
  return kube;
}

/** A client of the real API server, in a new namespace. */
export async function freshClient(options = {}) {
  const kube = clientFor(inject('kubeconfig'), { namespace: uniqueName(), ...options });
  await kube.create(named(Namespace, kube.namespace));
  return kube;
}

/** The `cluster` and `user` entries of the administrator's kubeconfig, to build other kubeconfigs from. */
export function adminEntries(kubeconfig = inject('kubeconfig')) {
  const { clusters, users } = parse(readFileSync(kubeconfig));
  return { cluster: clusters[0].cluster, user: users[0].user };
}

export function kubeconfigText({ cluster, user = {}, namespace }) {
  return stringify({
    'current-context': 'main',
    clusters: [{ name: 'k', cluster }],
    users: [{ name: 'u', user }],
    contexts: [{ name: 'main', context: { cluster: 'k', user: 'u', namespace } }],
  });
}

/** Writes a kubeconfig, with `files` beside it, and gives its path. */
export function kubeconfigWith(entries, files = {}) {
  return join(folderWith({ config: kubeconfigText(entries), ...files }), 'config');
}

/** What a promise rejects with. */
export function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error('expected a rejection')),
    (error) => error,
  );
}

/** Who the real API server takes a client for. */
export async function identityOf(kube) {
  const review = await kube.create({ apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview', metadata: {} });
  return review.status.userInfo;
}

export const whoAmI = async (kube) => (await identityOf(kube)).username;

/** Lets a user do some things in a client's namespace, and gives that user's client and Role. */
export async function restricted(kube, rules) {
  const [apiGroup, name] = ['rbac.authorization.k8s.io', uniqueName()];
  const role = await kube.create(named({ apiVersion: `${apiGroup}/v1`, kind: 'Role' }, name, { rules }));
  const binding = { roleRef: { apiGroup, kind: 'Role', name }, subjects: [{ apiGroup, kind: 'User', name }] };
  await kube.create(named({ apiVersion: `${apiGroup}/v1`, kind: 'RoleBinding' }, name, binding));
  const user = kube.with({ as: name });
  const [{ apiGroups, resources, verbs }] = rules;
  const resourceAttributes = { namespace: kube.namespace, group: apiGroups[0], resource: resources[0], verb: verbs[0] };
  const review = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', metadata: {} };
  await eventually(async () => (await user.create({ ...review, spec: { resourceAttributes } })).status.allowed).toBe(
    true,
  );
  return { user, role };
}

/** `expect.poll`, with time for a busy machine. */
export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 20 });

/** The process warnings that are raised until the test ends, which are kept from being printed. */
export function warnings() {
  const messages = [];
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation((warning) => messages.push(warning.message));
  onTestFinished(() => spy.mockRestore());
  return messages;
}
