// Each object here is only ever sent as a dry run, so the server calls none of these webhooks and APIs.
import { describe, expect, test } from 'vitest';

import { check } from '../../../src/check/check.js';
import { named } from '../../support/objects.js';
import { expectVerdict } from '../../support/verdicts.js';

const admission = (kind, fields) => named({ apiVersion: 'admissionregistration.k8s.io/v1', kind }, 'a', fields);
const rule = (fields = {}) => ({
  operations: ['CREATE'],
  apiGroups: [''],
  apiVersions: ['v1'],
  resources: ['pods'],
  ...fields,
});
const service = { namespace: 'a', name: 'a' };

describe('a webhook', () => {
  const hook = { name: 'a.b.example', clientConfig: { service }, sideEffects: 'None', admissionReviewVersions: ['v1'] };
  const webhook = (fields) => admission('MutatingWebhookConfiguration', { webhooks: [{ ...hook, ...fields }] });
  const resources = (...list) => webhook({ rules: [rule({ resources: list })] });
  const path = (text) => webhook({ clientConfig: { service: { ...service, path: text } } });

  test.each([
    ['a name of two parts', webhook({ name: 'a.example' }), '.name'],
    ['side effects', webhook({ sideEffects: 'Some' }), '.sideEffects'],
    ['no known version', webhook({ admissionReviewVersions: ['v2'] }), '.admissionReviewVersions'],
    ['a long timeout', webhook({ timeoutSeconds: 31 }), '.timeoutSeconds'],
    ['no address', webhook({ clientConfig: {} }), '.clientConfig'],
    ['a path that ends in a slash', path('/a/b.c/'), undefined],
    ['a path with a capital', path('/A'), '.clientConfig.service.path'],
    ['a wildcard beside a group', webhook({ rules: [rule({ apiGroups: ['*', ''] })] }), '.rules[0].apiGroups'],
    ['a resource after a wildcard', resources('*', 'pods'), '.rules[0].resources[1]'],
    ['a resource before a wildcard', resources('pods', '*', 'pods/log', 'pods/*'), undefined],
    ['a subresource after a wildcard', resources('*/scale', 'a/scale'), '.rules[0].resources[1]'],
    [
      'a condition that is no CEL',
      webhook({ matchConditions: [{ name: 'a', expression: '1 +' }] }),
      '.matchConditions[0].expression',
    ],
    [
      'a condition on parameters',
      webhook({ matchConditions: [{ name: 'a', expression: 'params.a == 1' }] }),
      '.matchConditions[0].expression',
    ],
  ])('%s', (_, object, field) => expectVerdict(object, field && `webhooks[0]${field}`));

  test('a name twice', () =>
    expectVerdict(admission('ValidatingWebhookConfiguration', { webhooks: [hook, hook] }), 'webhooks[1].name'));

  test.each(['HTTPS://a.example:/a b?#', 'https://[::1]:8443', 'https://a_b:99999/%20'])('%s is a URL', (url) =>
    expectVerdict(webhook({ clientConfig: { url } }), undefined),
  );

  test.each([
    '',
    'http://a.example',
    'https:///a',
    'https://a.example:b',
    'https://a b',
    'https://a.example/%',
    'https://[::1',
    'https://a:hunter2@a.example',
    'https://a.example?token=hunter2',
    'https://a.example#hunter2',
  ])('"%s" is refused, and not repeated', async (url) => {
    const findings = await expectVerdict(webhook({ clientConfig: { url } }), 'webhooks[0].clientConfig.url');
    expect(JSON.stringify(findings)).not.toContain('hunter2');
  });
});

describe('an admission policy', () => {
  const policy = (spec = {}) =>
    admission('ValidatingAdmissionPolicy', {
      spec: { matchConstraints: { resourceRules: [rule()] }, validations: [{ expression: 'true' }], ...spec },
    });
  const validation = (fields) => policy({ validations: [{ expression: 'true', ...fields }] });
  const binding = (spec) =>
    admission('ValidatingAdmissionPolicyBinding', { spec: { policyName: 'a', validationActions: ['Deny'], ...spec } });

  test.each([
    ['nothing to match', policy({ matchConstraints: {} }), 'spec.matchConstraints.resourceRules'],
    ['nothing to do', policy({ validations: [] }), 'spec'],
    ['an unclosed bracket', validation({ expression: 'has(object.a' }), 'spec.validations[0].expression'],
    ['a message that ends its line', validation({ message: 'a\n' }), undefined],
    ['a message of two lines', validation({ message: 'a\nb' }), 'spec.validations[0].message'],
    ['another reason', validation({ reason: 'Unauthorized' }), 'spec.validations[0].reason'],
    ['a variable with a dash', policy({ variables: [{ name: 'a-b', expression: '1' }] }), 'spec.variables[0].name'],
    [
      'a key with a prefix',
      policy({ auditAnnotations: [{ key: 'a/b', valueExpression: '"a"' }] }),
      'spec.auditAnnotations[0].key',
    ],
    [
      'a key in a policy with a generated name',
      { ...policy({ auditAnnotations: [{ key: 'a', valueExpression: '"a"' }] }), metadata: { generateName: 'a-' } },
      undefined,
    ],
    [
      'a group as a version',
      policy({ paramKind: { apiVersion: 'a.example', kind: 'A' } }),
      'spec.paramKind.apiVersion',
    ],
    ['a binding that denies and warns', binding({ validationActions: ['Deny', 'Warn'] }), 'spec.validationActions'],
    [
      'a binding to all parameters',
      binding({ paramRef: { selector: {}, parameterNotFoundAction: 'Deny' } }),
      undefined,
    ],
    ['a binding to no parameters', binding({ paramRef: { parameterNotFoundAction: 'Deny' } }), 'spec.paramRef'],
    ['a binding with no fallback', binding({ paramRef: { name: 'a' } }), 'spec.paramRef.parameterNotFoundAction'],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  const variables = Object.entries({ flag: 'true', any: 'object.a', list: '[1]', kind: 'request.kind' }).map(
    ([name, expression]) => ({ name, expression }),
  );
  /** Each field that holds an expression, by a letter. */
  const PLACES = {
    v: ['validations[0].expression', (expression) => ({ validations: [{ expression }] })],
    m: [
      'validations[0].messageExpression',
      (text) => ({ validations: [{ expression: 'true', messageExpression: text }] }),
    ],
    c: ['matchConditions[0].expression', (expression) => ({ matchConditions: [{ name: 'a', expression }] })],
    a: ['auditAnnotations[0].valueExpression', (text) => ({ auditAnnotations: [{ key: 'a', valueExpression: text }] })],
  } as const;

  test.each([
    ['object.spec.replicas <= oldObject.spec.replicas', 'vc'],
    ['object.spec.hostNetwork', ''],
    ['object.spec.paused.orValue(false)', 'vc'],
    ['objet.a == 1', ''],
    ['params.a == 1', ''],
    ['request.userInfo.groups.exists(g, g == request.namespace) && request.kind == request.requestKind', 'vc'],
    ['request.uid == ""', ''],
    ['request.operation == 1', ''],
    ['namespaceObject.metadata.labels["a"]', 'ma'],
    ['namespaceObject.metadata.uid', ''],
    ['"a" + object.a', 'ma'],
    ['null', 'a'],
    ['object.?list[0].orValue("a")', 'ma'],
    ['request.name in ["a", object.a]', ''],
    ['"%s %s".format([[1, object.a], {"a": 1, "b": "c"}])', 'ma'],
    ['variables.flag && variables.list[0] == 1 && variables.kind == 1', 'v'],
    ['variables.any', ''],
    ['variables.list[0] == "a"', ''],
    ['variables.other == 1', ''],
    ['authorizer.group("").resource("pods").labelSelector("a").check("get").allowed()', 'vc'],
    ['authorizer.requestResource.check("get").reason()', 'a'],
    ['authorizer.group("").check("get").allowed()', ''],
    ['[2, 1].sort() == [1, 2]', ''],
  ])('%s is accepted only in "%s"', async (expression, accepted) => {
    for (const [letter, [path, specWith]] of Object.entries(PLACES)) {
      const isAccepted = accepted.includes(letter);
      const findings = await expectVerdict(
        policy({ variables, ...specWith(expression) }),
        isAccepted ? undefined : `spec.${path}`,
      );
      expect(findings).toHaveLength(isAccepted ? 0 : 1);
    }
  });

  test('has params if it has a paramKind', () =>
    expectVerdict(
      policy({ paramKind: { apiVersion: 'v1', kind: 'ConfigMap' }, validations: [{ expression: 'params.a == 1' }] }),
      undefined,
    ));

  test('a variable sees only those before it', () =>
    expectVerdict(
      policy({ variables: [{ name: 'first', expression: 'variables.flag' }, ...variables] }),
      'spec.variables[0].expression',
    ));

  test("only an expression beyond keelson's limits is unchecked", async () => {
    const deep = { name: 'deep', expression: `${'('.repeat(101)}true${')'.repeat(101)}` };
    expect(await check([policy({ variables: [deep], validations: [{ expression: 'variables.deep' }] })])).toMatchObject(
      [{ rule: 'cel-unsupported', path: 'spec.variables[0].expression' }],
    );
  });

  test('an update may keep a function that is too new for its version', async () => {
    const object = validation({ expression: 'isSemver(object.a)' });
    expect(await check([object], { kubeVersion: '1.33' })).toMatchObject([{ severity: 'error' }]);
    expect(await check([object], { kubeVersion: '1.33', against: [object] })).toEqual([]);
  });
});

describe('an APIService', () => {
  const api = (spec, name = 'v1.a.example') =>
    named({ apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService' }, name, {
      spec: { group: 'a.example', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1, ...spec },
    });

  test.each([
    ['a local one', api({}), undefined],
    ['another name', api({}, 'a.example'), 'metadata.name'],
    ['a generated name', { ...api({}), metadata: { generateName: 'v1.a.example' } }, 'metadata.name'],
    ['no priority', api({ versionPriority: null }), 'spec.versionPriority'],
    ['a CA for no Service', api({ caBundle: 'eA==' }), 'spec.caBundle'],
    [
      'a CA that is skipped',
      api({ service, caBundle: 'eA==', insecureSkipTLSVerify: true }),
      'spec.insecureSkipTLSVerify',
    ],
  ])('%s', (_, object, path) => expectVerdict(object, path));
});

describe('flow control', () => {
  const flowControl = (kind, spec) => named({ apiVersion: 'flowcontrol.apiserver.k8s.io/v1', kind }, 'a', { spec });
  const schema = (spec) => flowControl('FlowSchema', { priorityLevelConfiguration: { name: 'a' }, ...spec });
  const rules = (fields) => schema({ rules: [{ subjects: [{ kind: 'Group', group: { name: 'a' } }], ...fields }] });
  const urls = (...nonResourceURLs) => rules({ nonResourceRules: [{ verbs: ['*'], nonResourceURLs }] });
  const level = (limitResponse) =>
    flowControl('PriorityLevelConfiguration', { type: 'Limited', limited: { limitResponse } });
  const queuing = (fields) => level({ type: 'Queue', queuing: fields });
  const renamed = (name, object) => ({ ...object, metadata: { name } });
  const everything = (...groups) => ({
    subjects: groups.map((name) => ({ kind: 'Group', group: { name } })),
    resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true }],
    nonResourceRules: [{ verbs: ['*'], nonResourceURLs: ['*'] }],
  });
  const mandatory = (name, spec) => renamed(name, schema({ priorityLevelConfiguration: { name }, ...spec }));
  const exempt = (group) => mandatory('exempt', { matchingPrecedence: 1, rules: [everything(group)] });
  const catchAll = (matchingPrecedence) =>
    mandatory('catch-all', {
      matchingPrecedence,
      distinguisherMethod: { type: 'ByUser' },
      rules: [everything('system:unauthenticated', 'system:authenticated')],
    });
  const lastLevel = (fields) =>
    renamed(
      'catch-all',
      flowControl('PriorityLevelConfiguration', {
        type: 'Limited',
        limited: { nominalConcurrencyShares: 5, limitResponse: { type: 'Reject' }, ...fields },
      }),
    );
  const QUEUING = 'spec.limited.limitResponse.queuing';

  test.each([
    ['the first precedence', schema({ matchingPrecedence: 1 }), 'spec.matchingPrecedence'],
    ['a rule for nothing', rules({}), 'spec.rules[0]'],
    [
      'a subject of the wrong kind',
      rules({ subjects: [{ kind: 'User', group: { name: 'a' } }] }),
      'spec.rules[0].subjects[0].user',
    ],
    ['URLs', urls('/', '/*', '/a/*'), undefined],
    ['a wildcard in a name', urls('/a*'), 'spec.rules[0].nonResourceRules[0].nonResourceURLs[0]'],
    [
      'no scope',
      rules({ resourceRules: [{ verbs: ['get'], apiGroups: [''], resources: ['*'] }] }),
      'spec.rules[0].resourceRules[0]',
    ],
    ['a second exempt level', flowControl('PriorityLevelConfiguration', { type: 'Exempt' }), 'spec.type'],
    ['the exempt schema as it is', exempt('system:masters'), undefined],
    ['the exempt schema for others', exempt('ops'), 'spec.rules[0].subjects[0].group.name'],
    ['the catch-all schema as it is', catchAll(10_000), undefined],
    ['the catch-all schema, earlier', catchAll(9000), 'spec.matchingPrecedence'],
    ['the catch-all level as it is', lastLevel({}), undefined],
    ['the catch-all level with a limit', lastLevel({ borrowingLimitPercent: 0 }), 'spec.limited.borrowingLimitPercent'],
    [
      'the exempt level with shares',
      renamed(
        'exempt',
        flowControl('PriorityLevelConfiguration', { type: 'Exempt', exempt: { nominalConcurrencyShares: 3 } }),
      ),
      undefined,
    ],
    ['a queue with no settings', level({ type: 'Queue' }), QUEUING],
    ['the largest hand', queuing({ handSize: 10 }), undefined],
    ['a hand beyond the hash', queuing({ handSize: 11 }), `${QUEUING}.handSize`],
    ['fewer queues than the default hand', queuing({ queues: 4 }), `${QUEUING}.handSize`],
  ])('%s', (_, object, path) => expectVerdict(object, path));
});
