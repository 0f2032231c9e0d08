import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { generateTypes } from '../../src/entry/codegen.js';
import { stringifyAll } from '../../src/entry/yaml.js';
import { complaintsAbout, projectWith } from '../support/compile.js';
import { folderWith } from '../support/files.js';
import { definition } from '../support/objects.js';
import { keelson } from '../support/run.js';

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const string = { type: 'string' };
const textFor = (spec, options) =>
  generateTypes([definition('Site', 'a.example', object({ spec: object(spec) }))], options)['a.example/v1.ts'];

test('kinds picks by name, in any case, with or without the group', () => {
  const crds = [definition('Site', 'a.example'), definition('Page', 'a.example'), definition('Site', 'b.example')];
  const made = (kinds) =>
    Object.values(generateTypes(crds, { kinds }))
      .join()
      .match(/(?<=generatedKind\().*(?=\))/g);
  expect(made(['site'])).toEqual(["'a.example/v1', 'Site'", "'b.example/v1', 'Site'"]);
  expect(made(['Site.b.example', 'Page'])).toEqual(["'a.example/v1', 'Page'", "'b.example/v1', 'Site'"]);
  expect(() => made(['Sites'])).toThrow(/found no kind "Sites".*Site/);
  expect(() => made('Site')).toThrow('kinds must be a list');
});

test('closed enums take only their values, and a generated kind takes built-in inputs and a Quantity', async () => {
  const intOrString = { 'x-kubernetes-int-or-string': true };
  const spec = {
    tiers: { type: 'array', items: { ...string, enum: ['web', "it's"] } },
    code: { type: 'integer', enum: [301, -1, null], nullable: true },
    resources: object({
      limits: { type: 'object', additionalProperties: intOrString },
    }),
  };
  const use = `import { parseQuantity } from 'keelson';
    import type { ResourceRequirementsInput } from 'keelson/kinds/core/v1';
    import { Site, type SiteSpec, type SiteSpecInput } from './v1.js';
    const resources: ResourceRequirementsInput = { limits: { memory: '1Gi' } };
    export const good: SiteSpecInput = { tiers: ["it's"], code: null, resources };
    export const code = (spec: SiteSpec): 301 | -1 | null | undefined => spec.code;
    // @ts-expect-error
    export const tier: SiteSpecInput = { tiers: ['db'] };
    export const site = Site({ metadata: {}, spec: { resources: { limits: { memory: parseQuantity('1Gi') } } } });`;
  const files = { 'v1.ts': textFor(spec, { enums: 'closed' }), 'use.ts': use };
  expect(await complaintsAbout(projectWith(files))).toBe('');
});

test('equal shapes are written once, under the shortest name, and shapes that differ at all are not merged', () => {
  const source = (ref = object({ name: string })) => object({ ref });
  const text = textFor({
    alternative: source(),
    main: source(),
    strict: source(object({ name: string }, { required: ['name'] })),
    open: source(object({ name: string }, { 'x-kubernetes-preserve-unknown-fields': true })),
    told: source(object({ name: { ...string, description: 'Of a Secret.' } })),
    x: object({ word: { ...string, enum: ['SiteSpecMain'] }, SiteSpecMain: string }),
    y: object({ word: { ...string, enum: ['SiteSpecAlternative'] }, SiteSpecMain: string }),
    z: object({ word: { ...string, enum: ['SiteSpecMain'] }, SiteSpecAlternative: string }),
  });
  expect(text.match(/^export type .*/gm)).toEqual([
    'export type SiteSpecAlternative = SiteSpecMain;',
    'export type SiteSpecAlternativeInput = SiteSpecMainInput;',
    'export type SiteSpecAlternativeRef = SiteSpecMainRef;',
    'export type SiteSpecAlternativeRefInput = SiteSpecMainRefInput;',
  ]);
});

test('--check writes nothing, and fails only for a file that is missing or out of date', async () => {
  const site = definition('Site', 'a.example', object({ tier: { ...string, enum: ['web'] } }));
  const cwd = folderWith({ 'crds.yaml': stringifyAll([site, definition('Page', 'b.example')]) });
  const types = (...flags) => keelson(['types', '-f', 'crds.yaml', '--kind', 'Site', '-o', 'out', ...flags], { cwd });
  const file = join('out', 'a.example', 'v1.ts');
  expect(await types('--check')).toMatchObject({ code: 1, stdout: `${file}\n` });
  expect(existsSync(join(cwd, 'out'))).toBe(false);
  await types();
  const saved = `\uFEFF// A licence.\n${readFileSync(join(cwd, file), 'utf8')}`.replaceAll('\n', '\r\n');
  writeFileSync(join(cwd, file), saved);
  expect(await types('--check')).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(await types('--check', '--enums=closed')).toMatchObject({ code: 1, stdout: `${file}\n` });
  expect(readFileSync(join(cwd, file), 'utf8')).toBe(saved);
});

test('a kind that a file loses is named', async () => {
  const cwd = folderWith({
    'crds.yaml': stringifyAll([definition('Site', 'a.example'), definition('Page', 'a.example')]),
  });
  const types = (kind) => keelson(['types', '-f', 'crds.yaml', '--kind', kind, '-o', 'out'], { cwd });
  expect((await types('Site')).stderr).toBe('');
  expect((await types('Page')).stderr).toContain(`removed Site from ${join('out', 'a.example', 'v1.ts')}`);
});
