import type { Target } from './paths.js';

/** The kinds that have no path of their own, and are sent to the object of their name. */
const PARENTS = new Map([
  ['policy/v1 Eviction', { apiVersion: 'v1', kind: 'Pod', subresource: 'eviction' }],
  ['authentication.k8s.io/v1 TokenRequest', { apiVersion: 'v1', kind: 'ServiceAccount', subresource: 'token' }],
]);

export function parentOf({ apiVersion, kind, metadata = {} }: Target): (Target & { subresource: string }) | undefined {
  const parent = PARENTS.get(`${apiVersion} ${kind}`);
  return parent && { ...parent, metadata };
}
