import { beforeAll, describe, expect, inject, test } from 'vitest';

import { apply } from '../../src/apply/apply.js';
import { check } from '../../src/check/check.js';
import { createClient } from '../../src/client/create-client.js';
import { definition, named } from '../support/objects.js';
import { expectVerdict } from '../support/verdicts.js';

const GROUP = 'custom-check.example';
const [string, integer] = [{ type: 'string' }, { type: 'integer' }];
const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const struct = (properties, more = {}) => ({ type: 'object', properties, ...more });

const crd = definition(
  'Site',
  GROUP,
  struct({
    metadata: struct({ name: { ...string, maxLength: 9 } }),
    spec: struct({
      host: { ...string, pattern: '^[a-z.]+$' },
      tier: { ...string, enum: ['Gold', 'Silver'] },
      size: { ...integer, format: 'int32' },
      port: { 'x-kubernetes-int-or-string': true },
      note: { ...string, nullable: true },
      tags: { type: 'array', items: string, 'x-kubernetes-list-type': 'set' },
      routes: {
        type: 'array',
        items: struct({ path: string, port: { ...integer, default: 80 } }, { required: ['path'] }),
        'x-kubernetes-list-type': 'map',
        'x-kubernetes-list-map-keys': ['path', 'port'],
      },
      source: struct({ git: string, oci: string }, { oneOf: [{ required: ['git'] }, { required: ['oci'] }] }),
      template: { ...OPEN, 'x-kubernetes-embedded-resource': true },
      scale: { 'x-kubernetes-preserve-unknown-fields': true },
    }),
    status: struct({ replicas: integer }),
  }),
);
const [v1] = crd.spec.versions;
const scale = {
  specReplicasPath: '.spec.scale.replicas',
  statusReplicasPath: '.status.replicas',
  labelSelectorPath: '.spec.scale.selector',
};
Object.assign(v1.subresources, { scale });
const otherVersions = [
  { ...v1, storage: false, name: 'v1alpha1', served: false },
  { ...v1, storage: false, name: 'v1beta1', deprecated: true },
];
crd.spec.versions.push(...otherVersions);

const Site = { apiVersion: `${GROUP}/v1`, kind: 'Site' };
const site = (spec, more = {}) => named(Site, 'a', { spec, ...more });
const embedding = (fields) => site({ template: { apiVersion: 'v1', kind: 'Pod', ...fields } });
const said = (findings) => findings.map(({ rule, path, message }) => `${rule} ${path}: ${message}`);

// The cases run at once, since the server delays each create in a kind's first seconds.
describe.concurrent('as the server judges it', () => {
  beforeAll(async () => {
    const kube = createClient({ kubeconfig: inject('kubeconfig') });
    await apply(kube, [crd]);
    kube.close();
  });

  test.each([
    ['an unknown field', site({ hots: 'a' }), 'spec.hots'],
    ['an unknown field that is null', site({ hots: null }), 'spec.hots'],
    ['an unknown field in metadata', site({}, { metadata: { lables: {} } }), 'metadata.lables'],
    ['a label that is a number', site({}, { metadata: { labels: { a: 1 } } }), 'metadata.labels.a'],
    ['a name with a capital', site({}, { metadata: { name: 'A' } }), 'metadata.name'],
    ["a name beyond the schema's limit", site({}, { metadata: { name: 'abcdefghij' } }), 'metadata.name'],
    ['a generated name beyond it', { ...Site, metadata: { generateName: 'abcde' } }, 'metadata.name'],
    ['a generated name within it', { ...Site, metadata: { generateName: 'abcd' } }, undefined],
    ['a finalizer with no domain', site({}, { metadata: { finalizers: ['a'] } }), undefined],
    ['null fields', site({ host: null, note: null }), undefined],
    ['a null item', site({ tags: [null] }), 'spec.tags[0]'],
    ['an integer beyond its format', site({ size: 2n ** 63n - 1n }), undefined],
    ['an integer beyond 64 bits', site({ size: 2n ** 63n }), 'spec.size'],
    ['a boolean for an int-or-string', site({ port: true }), 'spec.port'],
    ['a line break after a match', site({ host: 'a\n' }), 'spec.host'],
    ['a repeat in a set', site({ tags: ['a', 'b', 'a'] }), 'spec.tags[2]'],
    ['a key that a default repeats', site({ routes: [{ path: '/', port: 80 }, { path: '/' }] }), 'spec.routes[1]'],
    ['both of a oneOf', site({ source: { git: 'a', oci: 'b' } }), 'spec.source'],
    ['an embedded resource with no name', embedding({ metadata: { creationTimestamp: null }, any: 1 }), undefined],
    ['an embedded resource with no kind', site({ template: { apiVersion: 'v1' } }), 'spec.template.kind'],
    ['an unknown field in its metadata', embedding({ metadata: { nam: 'a' } }), 'spec.template.metadata.nam'],
    ['a bad label in it', embedding({ metadata: { labels: { a: '-' } } }), 'spec.template.metadata.labels.a'],
    ['a wrong status, which is dropped', site({}, { status: { replicas: 'a' } }), undefined],
    ['an unknown field in the status', site({}, { status: { ready: true } }), 'status.ready'],
    ['replicas and a selector', site({ scale: { replicas: 0, selector: 'a' } }), undefined],
    ['negative replicas', site({ scale: { replicas: -1 } }), 'spec.scale.replicas'],
    ['null replicas', site({ scale: { replicas: null } }), 'spec.scale.replicas'],
    ['replicas under a string', site({ scale: 'a' }), 'spec.scale'],
    ['a selector that is a mapping', site({ scale: { selector: {} } }), 'spec.scale.selector'],
    ['a version that is not served', { ...site({}), apiVersion: `${GROUP}/v1alpha1` }, 'apiVersion'],
    ['a version that does not exist', { ...site({}), apiVersion: `${GROUP}/v2` }, 'apiVersion'],
  ])('%s', (_, object, path) => expectVerdict(object, path, { schemas: [crd] }));
});

test('the messages name the fix', async () => {
  const spec = { hots: 'a', tier: 'gold', note: 1, source: {}, tags: ['a', 'a'] };
  expect(said(await check([{ ...site(spec), apiVersion: `${GROUP}/v1beta1` }, crd]))).toEqual([
    'deprecated-api apiVersion: the version v1beta1 is deprecated: use v1',
    'unknown-field spec.hots: there is no such field; did you mean "host"?',
    'schema spec.tier: "gold" is not one of "Gold", "Silver"; did you mean "Gold"?',
    'schema spec.note: 1 is not a string; put it in quotes',
    'schema spec.source: matches none of the schemas under oneOf: git is required; or oci is required',
    'schema spec.tags[1]: repeats item 0, and the list is a set',
  ]);
});

/** A CRD for Site whose `spec` has this schema. */
const crdWith = (spec) => definition('Site', GROUP, struct({ spec }));
const checkBy = async (schema, spec) => said(await check([site(spec)], { schemas: [crdWith(schema)] }));

test.each([
  [{ kind: 'Other' }, 'give its CRD as a schema'],
  [{ kind: 'Sites' }, 'did you mean "Site"?'],
  [{ apiVersion: 'custom-chek.example/v1' }, `did you mean "${GROUP}"?`],
])('the unknown kind %o is unchecked', async (kind, advice) => {
  const findings = await check([{ ...site({}), ...kind }], { schemas: [crd] });
  expect(said(findings)).toEqual([`no-schema : no CRD defines this kind; ${advice}`]);
});

test('a misspelt version is a removed API, as for a built-in kind', async () => {
  expect(await check([{ ...site({}), apiVersion: `${GROUP}/v2` }, crd])).toMatchObject([{ rule: 'removed-api' }]);
});

test("the input's CRD wins over one in schemas, wherever it stands", async () => {
  expect(await check([site('a'), crdWith(string)], { schemas: [crdWith(integer)] })).toEqual([]);
});

test('a cluster-scoped kind ignores its namespace', async () => {
  const object = site({}, { metadata: { namespace: 'A' } });
  const ofCluster = { ...crd, spec: { ...crd.spec, scope: 'Cluster' } };
  expect(await check([object], { schemas: [ofCluster] })).toEqual([]);
  expect(await check([object], { schemas: [crd] })).toMatchObject([{ path: 'metadata.namespace' }]);
});

describe('an update', () => {
  const [loose, strict] = [string, { ...string, maxLength: 1 }].map((host) => crdWith(struct({ host, size: integer })));
  const against = [loose, site({ host: 'ab', size: 1 })];

  test('may keep a value that a tightened schema refuses, since 1.30', async () => {
    const input = [strict, site({ host: 'ab', size: 2 })];
    expect(await check(input, { against, kubeVersion: '1.30' })).toEqual([]);
    expect(await check(input, { against, kubeVersion: '1.29' })).toMatchObject([{ path: 'spec.host' }]);
    expect(await check([strict, site({ host: 'cd' })], { against })).toMatchObject([{ path: 'spec.host' }]);
  });

  test.each([
    ['a duplicate', [{ path: '/a' }, { path: '/a' }], 0],
    ['an item that is no mapping', ['/a'], 0],
    ['sound lists', [{ path: '/a' }], 1],
  ])('of an object with %s may add a duplicate, or not', async (_, routes, count) => {
    const findings = await check([site({ tags: ['a', 'a'] })], { schemas: [crd], against: [site({ routes })] });
    expect(findings.filter(({ rule }) => rule !== 'no-older-version')).toHaveLength(count);
  });

  test("starts from what the older CRD's defaults stored", async () => {
    const older = crdWith(struct({ host: { ...string, default: 'ab' } }));
    expect(await check([strict, site({ host: 'ab' })], { against: [older, site({})] })).toEqual([]);
    expect(await check([strict, site({ host: 'ab' })], { against: [loose, site({})] })).toHaveLength(1);
  });

  test('to another version is not passed if a webhook converts it', async () => {
    const webhook = { clientConfig: { service: { name: 'a', namespace: 'a' } }, conversionReviewVersions: ['v1'] };
    const schemas = [{ ...crd, spec: { ...crd.spec, conversion: { strategy: 'Webhook', webhook } } }];
    const old = { ...site({}), apiVersion: `${GROUP}/v1beta1` };
    expect(await check([site({})], { schemas, against: [old] })).toMatchObject([{ rule: 'no-older-version' }]);
  });
});

describe('an untrusted schema', () => {
  test.each([
    ['a $ref to itself', { $ref: '#/properties/spec' }, /\$ref: is not supported/],
    ['a pattern that Go refuses', { ...string, pattern: '(?=a)' }, /pattern: is not a regular expression/],
    ['a pattern that multiplies', { ...string, pattern: '((a{999}){999}){999}' }, /invalid repeat count/],
    ['a keyword of the wrong type', struct([]), /properties: this list is not a mapping/],
  ])('with %s leaves its objects unchecked', async (_, schema, reason) => {
    const [finding, ...others] = await checkBy(schema, 'a');
    expect(finding).toMatch(/^no-schema : the server would refuse the CRD of this kind/);
    expect(finding).toMatch(reason);
    expect(others).toEqual([]);
  });

  test('cannot make a pattern backtrack', async () => {
    expect(await checkBy({ ...string, pattern: '^(a+)+$' }, `${'a'.repeat(50_000)}!`)).toEqual([
      expect.stringContaining('does not match the pattern ^(a+)+$'),
    ]);
  });

  test.each([
    ['a pattern', (pattern) => ({ pattern })],
    ['a pattern under not', (pattern) => ({ not: { pattern } })],
    ['a pattern under oneOf', (pattern) => ({ oneOf: [{ pattern }, { minLength: 1 }] })],
  ])('cannot make %s search for minutes', async (_, holding) => {
    const schema = { ...string, ...holding(`${'[ab]{0,1000}'.repeat(5)}c$`) };
    expect(await checkBy(schema, 'a'.repeat(100_000))).toEqual([expect.stringMatching(/^over-limit spec: /)]);
  });

  test('cannot make a pattern compile to any size', async () => {
    const large = crdWith({ ...string, pattern: '(ab{9}){100}'.repeat(100) });
    expect(await check([large, site('a')])).toMatchObject([
      { rule: 'over-limit' },
      { rule: 'over-limit', path: 'spec' },
    ]);
    expect(await checkBy({ ...string, pattern: `^${'(:[0-9a-f]{1,4}){0,7}'.repeat(100)}$` }, ':a')).toEqual([]);
  });

  test('reads the comments of an email address in one pass', async () => {
    const email = { ...string, format: 'email' };
    expect(await checkBy(email, '\\('.repeat(500_000))).toEqual([expect.stringContaining('is not an email address')]);
    expect(await checkBy(email, String.raw`"a(" <a@b.example> (c (d (e)) \))`)).toEqual([]);
  });

  test('cannot multiply an object by its defaults', async () => {
    let schema: object = struct({});
    for (let depth = 0; depth < 12; depth++)
      schema = struct({ a: { type: 'array', items: schema, default: Array.from({ length: 10 }, () => ({})) } });
    expect(await checkBy(schema, {})).toEqual([expect.stringMatching(/^over-limit .*more than the limit/)]);
  });

  test('may name fields as JavaScript names its own', async () => {
    const schema = struct(JSON.parse('{"__proto__": {"type": "integer", "default": 1}}'), { required: ['__proto__'] });
    expect(await checkBy(schema, {})).toEqual([]);
    expect(await checkBy(schema, JSON.parse('{"__proto__": "a", "constructor": 1}'))).toEqual([
      'unknown-field spec.constructor: there is no such field',
      'schema spec.__proto__: "a" is not a 64-bit integer',
    ]);
  });

  test('does not get a password quoted', async () => {
    expect(await checkBy({ ...string, format: 'password', pattern: '^a' }, 'secret')).toEqual([
      'schema spec: this value does not match the pattern ^a',
    ]);
    const word = { ...string, format: 'password' };
    for (const schema of [
      struct({ word: { ...word, anyOf: [{ pattern: '^a' }] } }),
      struct({ word }, { allOf: [{ properties: { word: { enum: ['secrets'] } } }] }),
    ])
      expect(await checkBy(schema, { word: 'secret' })).toEqual([expect.not.stringMatching(/mean|"secret"/)]);
  });
});
