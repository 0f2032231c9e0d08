import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';

import { builtInKinds, startWithEveryKind } from '../../scripts/built-in-kinds.js';
import { root } from '../../scripts/project.mjs';
import { apply } from '../../src/entry/apply.js';
import { generateTypes } from '../../src/entry/codegen.js';
import { stringifyAll } from '../../src/entry/yaml.js';
import { freshClient } from '../support/cluster.js';
import { complaintsAbout, projectWith } from '../support/compile.js';
import { folderWith } from '../support/files.js';
import { definition } from '../support/objects.js';
import { keelson, node } from '../support/run.js';

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const string = { type: 'string' };

function gadgets(group) {
  const spec = object(
    {
      size: { type: 'integer', format: 'int64', description: 'How large it is.' },
      port: { 'x-kubernetes-int-or-string': true },
      finish: { ...string, enum: ['matt', 'gloss'], default: 'matt' },
      since: { ...string, format: 'date-time' },
      note: { ...string, nullable: true },
      parts: {
        type: 'object',
        additionalProperties: { type: 'array', items: object({ id: string }, { required: ['id'] }) },
      },
      values: object({ known: string }, { 'x-kubernetes-preserve-unknown-fields': true }),
      template: {
        type: 'object',
        'x-kubernetes-embedded-resource': true,
        'x-kubernetes-preserve-unknown-fields': true,
      },
    },
    { required: ['size'] },
  );
  const crd = definition('Gadget', group, object({ spec }, { required: ['spec'] }));
  const later = (name, served) => ({
    name,
    served,
    storage: false,
    schema: { openAPIV3Schema: object({ weight: { type: 'number' } }) },
  });
  crd.spec.versions.push(later('v2', true), later('v3', false));
  return crd;
}

const usage = (group) => `
  import { createClient } from 'keelson';
  import { Gadget } from './out/${group}/v1.js';
  import * as v2 from './out/${group}/v2.js';
  const metadata = { name: 'g' };
  const made = await createClient().create(Gadget({ metadata, spec: {
    size: 1n, port: 'http', since: new Date(), note: null, parts: { a: [{ id: 'b' }] }, values: { known: '', other: 1 },
    template: { apiVersion: 'v1', kind: 'Pod', metadata: { labels: { a: 'b' } }, spec: {} },
  } }));
  export const read: [number, string, string | undefined] = [made.spec.size + 1, made.spec.finish, made.spec.since];
  await createClient().replace(made);
  v2.Gadget({ metadata, weight: 1.5 });
  // @ts-expect-error
  Gadget({ metadata, spec: {} });
  // @ts-expect-error
  Gadget({ metadata, spec: { size: 1, port: true } });
  // @ts-expect-error
  Gadget({ metadata, spec: { size: 1, parts: { a: [{ id: 'b', di: 'c' }] } } });
  // @ts-expect-error
  Gadget({ metadata, spec: { size: 1, values: { known: 1 } } });
  // @ts-expect-error
  Gadget({ metadata, spec: { size: 1, template: { kind: 'Pod' } } });
  // @ts-expect-error
  made.spec.note?.length.toFixed(made.spec.port);
  // @ts-expect-error
  v2.Gadget({ metadata, spec: { size: 1 } });`;

test.each(['-f', '-k', '--from-cluster'])('keelson types %s gives types that hold', async (flag) => {
  const group = `${flag.at(-1)}.codegen.example`;
  const crd = gadgets(group);
  const cwd = projectWith({
    'in/crd.yaml': stringifyAll([crd]),
    'in/kustomization.yaml': 'resources: [crd.yaml]',
    'use.ts': usage(group),
  });
  const input = { '-f': ['in/crd.yaml'], '-k': ['in'], '--from-cluster': ['--group', group] }[flag];
  if (flag === '--from-cluster') {
    const kube = await freshClient();
    await apply(kube, [crd]);
    await expect
      .poll(() => Promise.all(['v1', 'v2'].map((each) => kube.openApi(`${group}/${each}`))), { timeout: 30_000 })
      .not.toContain(undefined);
  }
  expect(await keelson(['types', flag, ...input, '-o', 'out'], { cwd })).toEqual({
    stdout: `out/${group}/v1.ts\nout/${group}/v2.ts\n`,
    stderr: '',
    code: 0,
  });
  expect(readFileSync(join(cwd, 'out', group, 'v1.ts'), 'utf8')).toContain(
    '  /** How large it is. */\n  size: number;',
  );
  expect(await complaintsAbout(cwd)).toBe('');
});

test('int64: union reads a 64-bit integer as either', () => {
  expect(generateTypes([gadgets('a.example')], { int64: 'union' })['a.example/v1.ts']).toMatch(
    /size: number \| bigint;\n  template\?: GadgetSpecTemplate;/,
  );
});

test('a later run for another group leaves the files of an earlier one whole', async () => {
  const cwd = projectWith({
    'use.ts': `
      import type { EndpointSlice } from './out/discovery.k8s.io/v1.js';
      export const none: EndpointSlice['endpoints'] = null;`,
  });
  for (const group of ['apps', 'batch', 'discovery.k8s.io']) {
    const { stdout } = await keelson(['types', '--from-cluster', '--group', group, '-o', 'out'], { cwd });
    expect(stdout).toBe(`out/${group}/v1.ts\n`);
  }
  expect(await complaintsAbout(cwd)).toBe('');
});

test('no text of a schema escapes its comment, key or string, and names that clash stay apart', async () => {
  const pieces = [
    '*/',
    '*',
    '/',
    '\\',
    "'",
    '"',
    '`${',
    '\n',
    '\r',
    '\u2028',
    '\u202e',
    '@ts-expect-error',
    '// ',
    'throw 1;',
    'a',
    'A',
    '-',
    '1',
    'Input',
    '__proto__',
    'keelson.',
    '|',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(''));
  const leaf = fc.record({ type: fc.constant('string'), description: text, enum: fc.array(text) });
  const holder = (inner) =>
    fc.record({
      type: fc.constant('object'),
      description: text,
      properties: fc.dictionary(text, inner, { maxKeys: 6 }),
    });
  const kinds = ['A', 'a', 'AInput', 'A-A', 'AA', 'Date', 'Object', 'String', 'Promise', 'Keelson'];
  const definitions = fc
    .sample(holder(fc.oneof(leaf, holder(leaf))), { seed: 1, numRuns: 200 })
    .map((schema, index) => definition(kinds[index % 10], `g${Math.floor(index / 10)}.example`, schema));
  const files = generateTypes(definitions);
  const all = Object.keys(files).map((path) => `import('./${path.replace(/ts$/, 'js')}')`);
  const cwd = projectWith(files, {});
  expect(await complaintsAbout(cwd)).toBe('');
  const script = `console.log((await Promise.all([${all.join()}])).flatMap(Object.values).map(({ kind }) => kind).sort().join())`;
  expect((await node(['--input-type=module', '-e', script], { cwd })).stdout).toBe(
    `${definitions
      .map(({ spec }) => String(spec.names.kind))
      .sort()
      .join()}\n`,
  );
});

test.each([
  [(spec) => (spec.group = '../../x.example'), 'spec.group must be a domain name'],
  [(spec) => (spec.versions[0].name = '../v1'), 'each of spec.versions needs a name'],
  [(spec) => (spec.names.kind = "A'"), 'spec.names.kind must be letters'],
])('a name that cannot be a path is refused with its place, and nothing is written: %#', async (spoil, message) => {
  const crd = gadgets('a.example');
  spoil(crd.spec);
  const cwd = folderWith({ 'crd.yaml': stringifyAll([crd]) });
  const { stderr, code } = await keelson(['types', '-f', 'crd.yaml', '-o', 'out'], { cwd });
  expect(stderr).toContain(`crd.yaml:1:1: the definition "gadgets.a.example": ${message}`);
  expect([code, readdirSync(cwd)]).toEqual([1, ['crd.yaml']]);
});

test("a file of the user's own is not overwritten", async () => {
  const cwd = folderWith({ 'crd.yaml': stringifyAll([gadgets('a.example')]), 'a.example/v2.ts': 'mine' });
  expect((await keelson(['types', '-f', 'crd.yaml', '-o', '.'], { cwd })).stderr).toContain(
    'v2.ts: this file was not generated',
  );
  expect(readdirSync(join(cwd, 'a.example'))).toEqual(['v2.ts']);
});

test('the built-in kinds are what the generator makes of a server that serves them all', async () => {
  const plane = await startWithEveryKind();
  onTestFinished(() => plane.stop());
  const files = Object.entries(await builtInKinds(plane.kubeconfig));
  expect(files).toHaveLength(37);
  for (const [path, text] of files) expect(readFileSync(join(root, 'src/kinds', path), 'utf8')).toBe(text);
});

test('a misspelt field gets a message that names the right one', async () => {
  const source = `import { Pod } from 'keelson/kinds/core/v1';
    Pod({ metadata: { name: 'p' }, spec: { containers: [{ name: 'c', imagee: 'c' }] } });`;
  expect(await complaintsAbout(projectWith({ 'a.ts': source }))).toMatch(
    /^a.ts.*'imagee' does not exist in type 'ReadonlyFields<ContainerInput>'. Did you mean to write 'image'\?\n$/,
  );
});
