import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import fc from 'fast-check';
import { expect, test } from 'vitest';

import { withoutLeaks } from '../../src/check/secret-copies.js';
import { formatFindingsForGitHub } from '../../src/cli/printers/findings/github.js';
import { formatFindingsAsSarif } from '../../src/cli/printers/findings/sarif.js';
import { formatFindings } from '../../src/cli/printers/findings/text.js';
import { check } from '../../src/entry/check.js';
import { build } from '../../src/entry/kustomize.js';
import { checkFiles } from '../../src/entry/operations.js';
import { stringifyAll } from '../../src/entry/yaml.js';
import { parseManifests } from '../../src/manifests/parse-manifests.js';
import { customKind } from '../support/cel.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, deployment, named, Service } from '../support/objects.js';
import { seeded } from '../support/properties.js';

/** A kustomization in which a replacement copies each value from a Secret to its path in one of the objects. */
function copying(objects, copies) {
  const stringData = Object.fromEntries(copies.map(([, , value], index) => [`k${index}`, value]));
  const replacements = copies.map(([{ kind, metadata }, path], index) => ({
    source: { kind: 'Secret', name: 'vault', fieldPath: `stringData.k${index}` },
    targets: [{ select: { kind, name: metadata.name }, fieldPaths: [path] }],
  }));
  return {
    'all.yaml': stringifyAll([...objects, named({ apiVersion: 'v1', kind: 'Secret' }, 'vault', { stringData })]),
    'kustomization.yaml': stringifyAll([{ resources: ['all.yaml'], replacements }]),
  };
}
const built = (object, copies: Record<string, string>) =>
  build('.', {
    files: copying(
      [object],
      Object.entries(copies).map(([path, value]) => [object, path, value]),
    ),
  });
const messagesOf = (findings) => findings.map(({ message }) => message);

const storageClass = (provisioner) =>
  named({ apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass' }, 'fast', { provisioner });

test.each([
  ['both versions copy it', () => built(storageClass('a'), { provisioner: 'new' }), true],
  ['only the older version copies it', async () => [storageClass('new')], true],
  ['the older version comes from a cluster', () => built(storageClass('a'), { provisioner: 'new' }), false],
])("a Secret's previous value is masked where %s", async (_, input, isOlderBuilt) => {
  const against = isOlderBuilt ? await built(storageClass('a'), { provisioner: 'old' }) : [storageClass('old')];
  expect(messagesOf(await check(await input(), { against }))).toEqual([
    expect.stringContaining('cannot be changed from *** once'),
  ]);
});

const container = 'spec.template.spec.containers.0';
const app = (fields, spec = {}) => deployment('web', [{ name: 'app', image: 'app', ...fields }], spec);

test.each([
  [
    'a quantity',
    app({ resources: { requests: { cpu: '1' }, limits: { cpu: '1' } } }),
    { [`${container}.resources.requests.cpu`]: '9', [`${container}.resources.limits.cpu`]: '7000m' },
    'this value is more than the limit, ***',
  ],
  [
    'a number in the message about another field',
    app({}, { minReadySeconds: 1, progressDeadlineSeconds: 5 }),
    { 'spec.minReadySeconds': '77' },
    '5 is not greater than minReadySeconds, *** (for spec.progressDeadlineSeconds, see all.yaml:9)',
  ],
  [
    'a word that is near one of the choices',
    app({ imagePullPolicy: 'Never' }),
    { [`${container}.imagePullPolicy`]: 'Nevr' },
    'this value is not one of Always, IfNotPresent, Never',
  ],
])('a copy is masked in %s', async (_, object, copies, message) => {
  expect(messagesOf(await check(await built(object, copies)))).toEqual([message]);
});

test('a message in which a rule has printed a copy is withheld, unless the input shows that text anyway', async () => {
  const long = `line "one"\n${'and more '.repeat(20)}`;
  const object = named(ConfigMap, 'a', { data: { a: '', b: '', c: '', open: 'postgres' } });
  const { objects, sources } = await built(object, { 'data.a': 'hunter2', 'data.b': long, 'data.c': 'postgres' });
  const given = objects.map((each, index) => ({ object: each, source: sources[index] }));
  const isWithheld = (message) =>
    withoutLeaks([{ severity: 'error', rule: 'invalid', path: '', message }], given)[0].message !== message;
  expect(['is hunter2', 'user:hunter2@db', JSON.stringify(long.slice(0, 80))].map(isWithheld)).not.toContain(false);
  expect(['is hunter22', 'is postgres', 'is required'].map(isWithheld)).not.toContain(true);
});

test('a messageExpression does not read a copy that only the older version has', async () => {
  const rule = { rule: 'self == oldSelf', message: 'is fixed', messageExpression: 'oldSelf.upperAscii()' };
  const word = { type: 'string', maxLength: 9, 'x-kubernetes-validations': [rule] };
  const { crd, object } = customKind({ type: 'object', properties: { word } }, 'a.example');
  const against = await built(object({ word: 'a' }), { word: 'hunter2' });
  expect(messagesOf(await check([object({ word: 'b' })], { schemas: [crd], against }))).toEqual(['is fixed']);
});

const seedFolder = join(import.meta.dirname, 'mutator/seeds');
const custom = customKind(
  {
    type: 'object',
    properties: {
      spec: {
        type: 'object',
        'x-kubernetes-validations': [
          { rule: 'self.size <= self.most', messageExpression: "'is ' + string(self.size)" },
          { rule: 'int(self.count) > 0' },
          { rule: 'self.ports[self.tier] > 0' },
        ],
        properties: {
          size: { type: 'integer', maximum: 9, multipleOf: 3 },
          most: { type: 'integer', 'x-kubernetes-validations': [{ rule: 'self >= oldSelf' }] },
          count: { type: 'string', maxLength: 20 },
          tier: { type: 'string', maxLength: 20 },
          mode: { type: 'string', enum: ['fast', 'safe'] },
          host: { type: 'string', pattern: '^[a-z]+$' },
          address: { type: 'string', anyOf: [{ format: 'ipv4' }, { format: 'cidr' }] },
          ports: { type: 'object', additionalProperties: { type: 'integer' } },
        },
      },
    },
  },
  'a.example',
);
const customSeed = custom.object({
  spec: { size: 3, most: 6, count: '1', tier: 'web', mode: 'fast', host: 'a', address: '10.0.0.1', ports: { web: 80 } },
});
const builtInSeeds = readdirSync(seedFolder)
  .flatMap((file) => parseManifests(readFileSync(join(seedFolder, file))).objects)
  .filter(({ kind }) => kind !== 'Secret' && kind !== 'CustomResourceDefinition');
const seeds = [...builtInSeeds, ...Array.from({ length: 15 }, () => customSeed)];
/** The seeds of the kinds that others refer to, for the warnings that quote one object in a finding about another. */
const referents = seeds.filter(({ kind }) => [ConfigMap.kind, Service.kind, 'Deployment'].includes(kind));

/** The strings and numbers of an object, with their paths as a replacement writes them. Its identity is left out. */
function scalarsOf(value, path: string[] = []): [path: string, value: string | number][] {
  if (/^(?:apiVersion|kind|metadata\.name(?:space)?)$/.test(path.join('.')) || typeof value === 'boolean') return [];
  if (typeof value !== 'object') return [[path.join('.'), value]];
  return Object.entries(value ?? {}).flatMap(([key, part]) =>
    scalarsOf(part, [...path, key.includes('.') ? `[${key}]` : key]),
  );
}

/** Each secret value has these digits, and so has what a rule may work out from it, such as a sum or the next number. */
const MARK = '7391';

/** A value that keeps the field's type, so that the rules are reached. */
function secretLike(value: string | number, dice: number): string {
  const digits = `${MARK}${100 + (dice % 800)}`;
  if (typeof value === 'number') return dice % 5 === 0 ? `-${digits}` : digits;
  if (/^[\d.]+(?:m|[KMG]i?)?$/.test(value) && !/\..*\./.test(value))
    return [digits, `${digits}m`, `${digits}Ki`][dice % 3];
  return [`w${digits}`, `W ${digits}!`, `/${digits}/..`, `FD00::${MARK}`, `${value}${digits}`][dice % 5];
}

test('no copy of a Secret value reaches a finding or the output, and no rule relies on its message being withheld', async () => {
  const dice = fc.infiniteStream(fc.noBias(fc.nat(9999)));
  const sampled = new Set<string>();
  let turn = 0;
  await fc.assert(
    fc.asyncProperty(dice, async (rolls) => {
      const roll = (): number => rolls.next().value;
      const objects = [...new Set([seeds[turn++ % seeds.length], ...(roll() % 4 === 0 ? referents : [])])];
      const version = (oneIn = 2 + (roll() % 8)) =>
        copying(
          objects,
          objects.flatMap((object) =>
            scalarsOf(object)
              .filter(() => roll() % oneIn === 0)
              .map(([path, value]) => [object, path, secretLike(value, roll())]),
          ),
        );
      const against = roll() % 2 === 0 ? folderWith(version()) : undefined;
      const report = await checkFiles(
        { kustomization: '.' },
        { cwd: folderWith({ ...version(), 'crd.yaml': stringifyAll([custom.crd]) }), against, schemas: ['crd.yaml'] },
      );
      const { findings } = report;
      const output = [
        formatFindings(report, false),
        formatFindingsForGitHub(findings),
        formatFindingsAsSarif(findings),
        JSON.stringify(findings),
      ];
      const lines = output.flatMap((text) => text.split('\n'));
      expect(lines.filter((line) => line.includes(MARK) || line.includes('details are left out'))).toEqual([]);
      for (const { rule, message } of findings) if (/this value|\*\*\*/.test(message)) sampled.add(rule);
    }),
    { ...seeded(2 * seeds.length), endOnFailure: true },
  );
  expect([...sampled]).toEqual(expect.arrayContaining(['invalid', 'immutable', 'dangling-reference', 'schema']));
});
