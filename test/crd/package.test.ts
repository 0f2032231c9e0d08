import { readFileSync } from 'node:fs';

import { expect, test } from 'vitest';

import { complaintsAbout } from '../support/compile.js';
import { projectWith } from '../support/consumer.js';
import { node } from '../support/run.js';

const textOf = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

test('a defined kind has the types of its schemas, and can be exported', async () => {
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    skipLibCheck: true,
    declaration: true,
    module: 'nodenext',
    target: 'es2022',
    types: [],
  };
  const files = {
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'types.mts': textOf('types.mts'),
    'exactly.mts': textOf('../package/types/exactly.mts'),
  };
  expect(await complaintsAbout(projectWith(files, ['zod', 'arktype', 'valibot', '@valibot']))).toBe('');
});

test('only keelson/crd/built-in loads the built-in schemas, and neither entry loads CEL or RE2', async () => {
  const script = `
    const shared = () => Object.keys(require.cache).flatMap((file) => /shared.(\\w+)\\.cjs$/.exec(file)?.[1] ?? []);
    const { defineResource, definitionOf } = require('keelson/crd');
    const { z } = require('zod');
    const spec = z.object({ host: z.string().regex(/^a/).default('a') }).meta({ rules: ['self.host != ""'] });
    definitionOf([defineResource({ group: 'shop.example', version: 'v1', kind: 'Site', spec })]);
    const before = shared();
    require('keelson/crd/built-in');
    console.log(JSON.stringify([before, shared()]));`;
  const { stdout, stderr } = await node(['-e', script], { cwd: projectWith({}, ['zod']) });
  expect(stdout + stderr).toBe('[[],["schemas"]]\n');
});
