import { describe, expect, test } from 'vitest';

import { check } from '../../src/entry/check.js';
import { parseManifests } from '../../src/manifests/parse-manifests.js';

const configMap = (name, fields = {}, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  ...fields,
});
const rulesOf = (findings) => findings.map(({ rule, path }) => `${rule} ${path}`.trim());

describe('the input of check', () => {
  test('a malformed object is a finding, and the others are still judged', async () => {
    const input = [null, { kind: 'Pod' }, { apiVersion: 'v1', kind: 'Pod' }, configMap(7), configMap('a', { dta: {} })];
    const findings = await check(input as never);
    expect(findings.map(({ rule, path, message }) => [rule, path, message])).toEqual([
      ['input', '', 'object 1: not an object'],
      ['input', 'apiVersion', 'object 2: this Pod has no apiVersion'],
      ['input', 'metadata.name', 'object 3: this Pod has no metadata.name'],
      ['input', 'metadata.name', 'object 4: the name of this ConfigMap is the number 7; put it in quotes'],
      ['unknown-field', 'dta', expect.stringContaining('"data"')],
    ]);
  });

  test("the reader's warning is a finding, whose message leaves out the place", async () => {
    const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  name: b\n';
    expect(await check(parseManifests(text, { file: 'a.yaml' }))).toEqual([
      {
        severity: 'warning',
        rule: 'build',
        message: 'the key "name" appears twice in one mapping; the later one wins',
        path: '',
        source: { file: 'a.yaml', line: 5 },
      },
    ]);
  });

  test('an update whose older self is malformed is unchecked', async () => {
    const frozen = (level, metadata = {}) => configMap('a', { immutable: true, data: { level } }, metadata);
    const against = (older) => check([frozen('debug')], { against: [older] });
    expect(rulesOf(await against(frozen('info')))).toEqual(['immutable data']);
    expect(await against(frozen('info', { labels: { v: 1 } }))).toMatchObject([
      { rule: 'no-older-version', object: { name: 'a' }, message: expect.stringContaining('metadata.labels.v: 1 is') },
    ]);
    expect(await against({ ...frozen('info'), apiVersion: null })).toMatchObject([
      { rule: 'no-older-version', message: expect.stringContaining('this ConfigMap has no apiVersion') },
    ]);
  });

  test('ignore hides a rule, and refuses a name that is none', async () => {
    const input = [configMap('A', { dta: {} })];
    expect(rulesOf(await check(input, { ignore: ['unknown-field'] }))).toEqual(['invalid metadata.name']);
    await expect(check(input, { ignore: ['no-shema' as never] })).rejects.toThrow('did you mean "no-schema"?');
    await expect(check(input, { ignore: ['dangling-ref' as never] })).rejects.toThrow('"dangling-reference"');
    await expect(check(input, { ignore: 'schema' as never })).rejects.toThrow('ignore must be a list');
  });

  test('a selector reports only on what it matches', async () => {
    const input = [
      configMap('A', {}, { labels: { tier: 'web' } }),
      configMap('B'),
      configMap('C', {}, { labels: 'tier' }),
    ];
    const findings = await check(input, { labelSelector: 'tier=web' });
    expect(findings.map(({ object }) => object?.name)).toEqual(['A']);
  });

  test('a second, different copy of an object is a warning; an equal one is not', async () => {
    const [first, second] = [configMap('a', { data: { a: '1' } }), configMap('a', {}, { namespace: 'shop' })];
    expect(await check([first, first, second])).toEqual([]);
    const text = [first, second].map((each) => JSON.stringify(each)).join('\n---\n');
    expect(await check(parseManifests(text, { file: 'a.yaml' }), { namespace: 'shop' })).toMatchObject([
      { rule: 'duplicate-object', message: expect.stringContaining('at a.yaml:1,'), source: { line: 3 } },
    ]);
  });
});
