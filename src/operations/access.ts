// `kubectl auth can-i` and `kubectl auth whoami`, over the SelfSubject review APIs.
import type { Client } from '../client/client.js';
import type { CallOptions } from '../client/options.js';
import { KeelsonError } from '../core/errors.js';
import { compareBytewise } from '../core/json/data.js';
import { checkOptions } from '../core/options.js';
import { SelfSubjectReview } from '../kinds/authentication.k8s.io/v1.js';
import { SelfSubjectAccessReview, SelfSubjectRulesReview } from '../kinds/authorization.k8s.io/v1.js';

/**
 * Asks the server which user it authenticates the client as.
 *
 * @example
 * const { username, groups } = (await whoAmI(kube)).status?.userInfo ?? {};
 */
export function whoAmI(kube: Client, options: CallOptions = {}): Promise<SelfSubjectReview> {
  return kube.create(SelfSubjectReview({}), options);
}

/** Something that a user might do: to a resource, or to a path such as `/healthz`. */
export type AccessQuestion = { verb: string } & (
  | { path: string }
  | {
      /** A plural, such as `deployments`, or `*`. */
      resource: string;
      /** By default the core group. */
      group?: string | undefined;
      subresource?: string | undefined;
      name?: string | undefined;
      /** By default the client's. An empty string asks about all namespaces. */
      namespace?: string | undefined;
    }
);

/**
 * Asks the server whether the client's user may do something.
 *
 * @example
 * const { allowed } = await canI(kube, { verb: 'create', group: 'apps', resource: 'deployments' });
 */
export async function canI(
  kube: Client,
  action: AccessQuestion,
  options: CallOptions = {},
): Promise<{ allowed: boolean; reason?: string; evaluationError?: string }> {
  checkOptions(
    'canI',
    action,
    'path' in action ? ['verb', 'path'] : ['verb', 'resource', 'group', 'subresource', 'name', 'namespace'],
  );
  if (!action.verb || !('path' in action ? action.path : action.resource))
    throw new KeelsonError('canI needs a verb, and a resource or a path');
  const spec =
    'path' in action
      ? { nonResourceAttributes: action }
      : { resourceAttributes: { ...action, namespace: action.namespace ?? kube.namespace } };
  return (await kube.create(SelfSubjectAccessReview({ spec }), options)).status ?? { allowed: false };
}

/** What a user may do to one resource, one object or one path. */
export interface Permission {
  verbs: string[];
  group?: string;
  /** It may name a subresource too, as `pods/log` does. */
  resource?: string;
  name?: string;
  path?: string;
}

/**
 * Lists what the client's user may do in its namespace, in the order of `auth can-i --list`. Where an authorizer cannot
 * list its rules, `incomplete` says why.
 */
export async function listPermissions(
  kube: Client,
  options: CallOptions = {},
): Promise<{ permissions: Permission[]; incomplete?: string }> {
  checkOptions('listPermissions', options, ['signal', 'timeoutMs']);
  const { status } = await kube.create(SelfSubjectRulesReview({ spec: { namespace: kube.namespace } }), options);
  const ofResources = new Map<string, Permission>();
  for (const { verbs, apiGroups = [], resources = [], resourceNames } of status?.resourceRules ?? []) {
    const kinds = apiGroups.flatMap((group) => resources.map((resource) => ({ group, resource })));
    for (const target of kinds.flatMap((kind) => resourceNames?.map((name) => ({ ...kind, name })) ?? [kind])) {
      const key = JSON.stringify(target);
      ofResources.set(key, { ...target, verbs: [...new Set([...(ofResources.get(key)?.verbs ?? []), ...verbs])] });
    }
  }
  const ofPaths = (status?.nonResourceRules ?? []).flatMap(({ verbs, nonResourceURLs = [] }) =>
    nonResourceURLs.flatMap((path) => verbs.map((verb) => ({ path, verbs: [verb] }))),
  );
  const permissions = [...ofResources.values(), ...ofPaths].sort((a, b) => compareBytewise(sortKey(a), sortKey(b)));
  return status?.incomplete === true
    ? { permissions, incomplete: status.evaluationError || 'the server gave no reason' }
    : { permissions };
}

/** kubectl sorts rules by their Go string form, in which `]` ends each field. */
function sortKey({ verbs, group, resource, name, path }: Permission): string {
  return [verbs.join(' '), group, resource, name, path, ''].join(']');
}
