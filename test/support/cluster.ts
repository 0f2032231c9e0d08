import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { inject, onTestFinished } from 'vitest';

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

/** The real API server's entries, to build other kubeconfigs from. */
export function adminEntries() {
  const { clusters, users } = parse(readFileSync(inject('kubeconfig')));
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
