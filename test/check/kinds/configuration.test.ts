import { describe, expect, test } from 'vitest';

import { ConfigMap, named, Secret } from '../../support/objects.js';
import { expectVerdict } from '../../support/verdicts.js';

const configMap = (fields) => named(ConfigMap, 'a', fields);
const secret = (fields) => named(Secret, 'a', fields);
const typed = (type, stringData, data?) => secret({ type: `kubernetes.io/${type}`, stringData, data });
const base64 = (text) => Buffer.from(text).toString('base64');
const MIB = 1024 * 1024;

describe('a ConfigMap', () => {
  test.each([
    ['a key with a slash', configMap({ data: { 'a/b': '' } }), 'data[a/b]'],
    ['a key in both mappings', configMap({ data: { a: '' }, binaryData: { a: '' } }), 'data.a'],
    ['the most data', configMap({ data: { a: 'x'.repeat(MIB - 1) }, binaryData: { b: 'eA==' } }), undefined],
    ['a byte more', configMap({ data: { a: 'é'.repeat(MIB / 2) }, binaryData: { b: 'eA==' } }), 'data'],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  const frozen = (fields = {}) => configMap({ immutable: true, data: { a: '1' }, ...fields });

  test.each([
    ['gets a label', frozen({ metadata: { labels: { a: 'b' } } }), undefined],
    ['gets a value', frozen({ data: { a: '2' } }), 'data'],
    ['gets an empty value', frozen({ data: { a: '1', b: '' } }), 'data'],
    ['gets an empty binaryData', frozen({ binaryData: {} }), 'binaryData'],
    ['thaws', frozen({ immutable: false }), 'immutable'],
  ])('that is immutable %s', (_, object, path) => expectVerdict(object, path, { old: frozen() }));
});

describe('a Secret', () => {
  test.each([
    ['a key with a space', secret({ stringData: { 'a b': 'hunter2' } }), 'stringData[a b]'],
    ['too much data', secret({ data: { a: 'eA==' }, stringData: { b: 'x'.repeat(MIB) } }), 'data'],
    ['a type of its own', secret({ type: 'Any thing' }), undefined],
    ['TLS in both mappings', typed('tls', { 'tls.crt': '' }, { 'tls.key': '' }), undefined],
    ['TLS with no key', typed('tls', { 'tls.crt': 'hunter2' }), 'stringData[tls.key]'],
    ['a user alone', typed('basic-auth', { username: '' }), undefined],
    ['neither user nor password', typed('basic-auth', undefined, { user: base64('hunter2') }), 'data.password'],
    ['an empty SSH key', typed('ssh-auth', { 'ssh-privatekey': '' }), 'stringData.ssh-privatekey'],
    ['a registry login', typed('dockerconfigjson', undefined, { '.dockerconfigjson': base64('{"é":1}') }), undefined],
    [
      'a login that is no JSON',
      typed('dockerconfigjson', { '.dockerconfigjson': '{hunter2' }),
      'stringData[.dockerconfigjson]',
    ],
    ['a login that stringData mends', typed('dockercfg', { '.dockercfg': 'null' }, { '.dockercfg': '' }), undefined],
    ['a login that is a list', typed('dockercfg', { '.dockercfg': '["hunter2"]' }), 'stringData[.dockercfg]'],
    [
      'a token for nobody',
      typed('service-account-token', {}),
      'metadata.annotations[kubernetes.io/service-account.name]',
    ],
  ])('%s', async (_, object, path) => {
    expect(JSON.stringify(await expectVerdict(object, path))).not.toMatch(/hunter2|aHVudGVy/);
  });

  const old = secret({ immutable: true, stringData: { a: 'hunter2é' } });

  test.each([
    ['moves a value to data', secret({ immutable: true, type: 'Opaque', data: { a: base64('hunter2é') } }), undefined],
    ['gets a value', secret({ immutable: true, stringData: { a: 'hunter3' } }), 'stringData.a'],
    ['gets a type', { ...old, type: 'a' }, 'type'],
  ])('that is immutable %s', async (_, object, path) => {
    expect(JSON.stringify(await expectVerdict(object, path, { old }))).not.toMatch(/hunter|aHVudGVy/);
  });
});
