// Namespaces, ServiceAccounts and RBAC.
import type { Field } from '../field.js';
import { isWrittenIn } from '../rules/changes.js';
import {
  all,
  defaultsTo,
  each,
  fields,
  immutable,
  onCreate,
  oneOf,
  required,
  type Rule,
  satisfies,
  unlessEmpty,
  when,
} from '../rules/combinators.js';
import { DNS_LABEL, dnsSubdomain, PATH_SEGMENT, pathSegment, qualifiedName } from '../rules/formats.js';
import { labelSelector, qualifiedFinalizers } from '../rules/metadata.js';
import type { Family, KindRules } from './kind-rules.js';

const RBAC_GROUP = 'rbac.authorization.k8s.io';
const RBAC_KIND = { name: PATH_SEGMENT, hasQualifiedFinalizers: true } as const;

const isServiceAccount = (subject: Field): boolean => subject.at('kind').text === 'ServiceAccount';
const isUserOrGroup = (subject: Field): boolean => ['User', 'Group'].includes(subject.at('kind').text);
const rbacGroup: Rule = satisfies(({ text }) => text === RBAC_GROUP, `is not ${RBAC_GROUP}`);

const policyRule: Rule = fields({ verbs: required() }, (rule) => {
  if (rule.at('nonResourceURLs').isEmpty) {
    if (rule.at('apiGroups').isEmpty) rule.at('apiGroups').refuse('is required; the core group is written [""]');
    required()(rule.at('resources'));
  } else if (rule.root.at('kind').text === 'Role') {
    rule.at('nonResourceURLs').refuse('may only be set in a ClusterRole');
  } else if (['apiGroups', 'resources', 'resourceNames'].some((name) => !rule.at(name).isEmpty)) {
    rule
      .at('nonResourceURLs')
      .given(rule.at('apiGroups'), rule.at('resources'))
      .refuse('may not share a rule with apiGroups, resources or resourceNames');
  }
});

/** Pod Security admission, which a default server runs, refuses a Namespace whose labels it cannot read. */
const podSecurityLabels: Rule = each((label) => {
  const [isKnown, version] =
    /^pod-security\.kubernetes\.io\/(?:enforce|audit|warn)(-version)?$/.exec(String(label.key)) ?? [];
  // In an update, `null` removes the label.
  if (!isKnown || (label.old !== undefined && !isWrittenIn(label.subject.object, label))) return;
  if (version === undefined) oneOf('privileged', 'baseline', 'restricted')(label);
  else if (!/^(?:latest|v1\.(?:0|[1-9]\d*))$/.test(label.text))
    label.refuseValue('is neither latest nor a version such as v1.34');
});

function binding(roleKinds: readonly string[], serviceAccountNamespace: Rule | readonly Rule[]): KindRules {
  const serviceAccount = {
    name: unlessEmpty(dnsSubdomain),
    namespace: serviceAccountNamespace,
    apiGroup: satisfies(({ isEmpty }) => isEmpty, 'is not the group of a ServiceAccount; leave apiGroup out'),
  };
  return {
    ...RBAC_KIND,
    defaults: fields({ roleRef: fields({ apiGroup: defaultsTo(RBAC_GROUP) }) }),
    validate: fields({
      roleRef: fields({
        apiGroup: rbacGroup,
        kind: [required(oneOf(...roleKinds)), immutable],
        name: [required(pathSegment), immutable],
      }),
      subjects: each(
        { kind: required(oneOf('ServiceAccount', 'User', 'Group')), name: required() },
        when(isServiceAccount, serviceAccount),
        when(isUserOrGroup, { apiGroup: unlessEmpty(rbacGroup) }),
      ),
    }),
  };
}

export const ACCESS: Family = {
  Namespace: {
    isClusterScoped: true,
    name: DNS_LABEL,
    hasQualifiedFinalizers: true,
    // The server writes the Namespace's name over this label.
    defaults: (namespace) => namespace.at('metadata', 'labels', 'kubernetes.io/metadata.name').set(undefined),
    validate: fields({
      metadata: fields({ labels: podSecurityLabels }),
      spec: onCreate({ finalizers: [each(qualifiedName), qualifiedFinalizers] }),
    }),
  },
  // The server validates nothing of a ServiceAccount but its metadata.
  ServiceAccount: { hasQualifiedFinalizers: true, validate: all() },
  [`Role.${RBAC_GROUP}`]: { ...RBAC_KIND, validate: fields({ rules: each(policyRule) }) },
  [`ClusterRole.${RBAC_GROUP}`]: {
    ...RBAC_KIND,
    isClusterScoped: true,
    validate: fields({
      rules: each(policyRule),
      aggregationRule: fields({ clusterRoleSelectors: required(each(labelSelector)) }),
    }),
  },
  [`RoleBinding.${RBAC_GROUP}`]: binding(['Role', 'ClusterRole'], []),
  [`ClusterRoleBinding.${RBAC_GROUP}`]: { ...binding(['ClusterRole'], required()), isClusterScoped: true },
};
