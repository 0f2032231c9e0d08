import { describe, test } from 'vitest';

import { named, Namespace } from '../../support/objects.js';
import { expectVerdict } from '../../support/verdicts.js';

const GROUP = 'rbac.authorization.k8s.io';
const rbac = (kind, fields) => named({ apiVersion: `${GROUP}/v1`, kind }, 'a', fields);
const role = (rule, kind = 'Role') => rbac(kind, { rules: [{ verbs: ['get'], ...rule }] });
const binding = (roleRef, subjects: object[] = [], kind = 'RoleBinding') =>
  rbac(kind, { roleRef: { kind: 'ClusterRole', name: 'view', ...roleRef }, subjects });
const subject = (fields, kind?) => binding({}, [{ kind: 'ServiceAccount', name: 'a', ...fields }], kind);

describe('RBAC', () => {
  test.each([
    ['any verb and resource', role({ verbs: ['Eat'], apiGroups: [''], resources: ['A B'] }), undefined],
    ['no verbs', role({ verbs: [], apiGroups: [''], resources: ['pods'] }), 'rules[0].verbs'],
    ['no groups', role({ resources: ['pods'] }), 'rules[0].apiGroups'],
    ['no resources', role({ apiGroups: [''] }), 'rules[0].resources'],
    ['a URL in a Role', role({ nonResourceURLs: ['/a'] }), 'rules[0].nonResourceURLs'],
    ['a URL in a ClusterRole', role({ nonResourceURLs: ['/a'] }, 'ClusterRole'), undefined],
    [
      'a URL beside a group',
      role({ nonResourceURLs: ['/a'], apiGroups: [''] }, 'ClusterRole'),
      'rules[0].nonResourceURLs',
    ],
    ['an aggregation of nothing', rbac('ClusterRole', { aggregationRule: {} }), 'aggregationRule.clusterRoleSelectors'],
    ['a version in the group of a role', binding({ apiGroup: `${GROUP}/v1` }), 'roleRef.apiGroup'],
    ['a Role bound to the cluster', binding({ kind: 'Role' }, [], 'ClusterRoleBinding'), 'roleRef.kind'],
    ['a ServiceAccount of the same namespace', subject({}), undefined],
    ['a ServiceAccount of no namespace', subject({}, 'ClusterRoleBinding'), 'subjects[0].namespace'],
    ['a ServiceAccount with a group', subject({ apiGroup: GROUP }), 'subjects[0].apiGroup'],
    ['a ServiceAccount with the name of its user', subject({ name: 'system:serviceaccount:a:b' }), 'subjects[0].name'],
    ['a user with any name', subject({ kind: 'User', name: 'A/b', apiGroup: '' }), undefined],
    ['a group of another API', subject({ kind: 'Group', apiGroup: 'v1' }), 'subjects[0].apiGroup'],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test.each([
    ['spells out its group', binding({ apiGroup: GROUP }, [{ kind: 'User', name: 'a' }]), undefined],
    ['names another role', binding({ name: 'edit' }), 'roleRef.name'],
  ])('a binding %s', (_, object, path) => expectVerdict(object, path, { old: binding({}) }));
});

describe('a Namespace', () => {
  const PREFIX = 'pod-security.kubernetes.io';
  const secured = (key, value) => named(Namespace, 'a', { metadata: { labels: { [`${PREFIX}/${key}`]: value } } });

  test.each([
    ['a level in capitals', secured('warn', 'Restricted'), `metadata.labels[${PREFIX}/warn]`],
    ['a future version', secured('enforce-version', 'v1.99'), undefined],
    ['a version with no v', secured('audit-version', '1.34'), `metadata.labels[${PREFIX}/audit-version]`],
    ['another label of Pod security', secured('exempt', 'a'), undefined],
    ['a dot', named(Namespace, 'a.b'), 'metadata.name'],
    [
      'any label of its name',
      named(Namespace, 'a', { metadata: { labels: { 'kubernetes.io/metadata.name': '-' } } }),
      undefined,
    ],
    [
      'a finalizer with no domain',
      named(Namespace, 'a', { spec: { finalizers: ['kubernetes', 'a'] } }),
      'spec.finalizers[1]',
    ],
  ])('%s', (_, object, path) => expectVerdict(object, path));
});
