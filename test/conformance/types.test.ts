import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

import { describe, expect, onTestFinished, test } from 'vitest';

import { root } from '../../scripts/project.mjs';
import { generateTypes } from '../../src/entry/codegen.js';
import { parseAll } from '../../src/entry/yaml.js';
import { complaintsAbout, projectWith } from '../support/compile.js';
import { buildRelease, lacksRelease } from './releases.js';
import { lacks, shared } from './requirements.js';

function filesUnder(folder, pattern) {
  return readdirSync(shared('conformance', folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && pattern.test(entry.name))
    .map(({ parentPath, name }) => join(parentPath, name));
}

/** The data also has patches for definitions, and sketches of them that no server would take. */
function isWholeDefinition(object) {
  const { group, version, versions = [{ name: version }] } = object?.spec ?? {};
  return object?.kind === 'CustomResourceDefinition' && group?.includes('.') && versions.every(({ name }) => name);
}

function everyDefinition() {
  return filesUnder('', /\.(ya?ml|json)$/).flatMap((file) => {
    const text = readFileSync(file, 'utf8').replaceAll('${NAMESPACE}', 'scenario');
    return /^\s*"?kind"?: *"?CustomResourceDefinition/m.test(text) ? parseAll(text).filter(isWholeDefinition) : [];
  });
}

/** A module that compiles only if each type of `old` is in `new` too, with the same keys and assignable both ways. */
function equivalenceOf(oldSource) {
  const checks = Array.from(
    oldSource.matchAll(/^export interface (\w+)/gm),
    ([, name]) => `true satisfies Same<old.${name}, now.${name}>;`,
  );
  return `import type * as old from './old.js';
    import type * as now from './new.js';
    type Same<A, B> = [A, B, keyof A, keyof B] extends [B, A, keyof B, keyof A] ? true : false;
    ${checks.join('\n')}`;
}

describe.skipIf(lacks('shared') || lacksRelease('0.1.0'))('the types that 0.1.0 generated', () => {
  test('each name still resolves to an equivalent type', { timeout: 600_000 }, async () => {
    const release = await buildRelease('0.1.0');
    onTestFinished(release.remove);
    const released = createRequire(import.meta.url)(join(release.folder, 'dist/cjs/codegen.js'));
    const [files, sources] = [{}, new Set()];
    for (const definition of everyDefinition()) {
      const fresh = generateTypes([definition]);
      for (const [path, source] of Object.entries(released.generateTypes([definition]))) {
        if (sources.has(source)) continue;
        const folder = sources.add(source).size;
        files[`${folder}/old.ts`] = source;
        files[`${folder}/new.ts`] = fresh[path];
        files[`${folder}/same.ts`] = equivalenceOf(source);
      }
    }
    expect(
      Object.values(files)
        .join()
        .match(/^export type /gm).length,
    ).toBeGreaterThan(3000);
    expect(await complaintsAbout(projectWith(files))).toBe('');
  });
});

describe.skipIf(lacks('shared'))('types', () => {
  test('each wire fixture of a served kind is of its read type', async () => {
    const files = {};
    for (const file of filesUnder('wire', /\.json$/)) {
      const text = readFileSync(file, 'utf8');
      const { apiVersion = '', kind } = JSON.parse(text);
      const path = apiVersion.includes('/') ? apiVersion : `core/${apiVersion}`;
      const module = join(root, 'src/kinds', `${path}.ts`);
      if (!existsSync(module) || !readFileSync(module, 'utf8').includes(`export const ${kind}:`)) continue;
      files[`${path}/${kind}.ts`] = `import type { ${kind}, ${kind}Input } from 'keelson/kinds/${path}';
        const read: ${kind} = ${text};
        export const written: ${kind}Input = read;`;
    }
    expect(Object.keys(files)).toHaveLength(91);
    expect(await complaintsAbout(projectWith(files))).toBe('');
  });

  test('the types of every definition compile', async () => {
    const [files, sources] = [{}, new Set()];
    for (const [path, source] of everyDefinition().flatMap((each) => Object.entries(generateTypes([each]))))
      if (!sources.has(source)) files[`${sources.add(source).size}/${path}`] = source;
    expect(sources.size).toBe(200);
    expect(await complaintsAbout(projectWith(files))).toBe('');
  });
});
