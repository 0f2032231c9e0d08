import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { root } from '../../scripts/project.mjs';
import { generateTypes } from '../../src/entry/codegen.js';
import { parseAll } from '../../src/entry/yaml.js';
import { complaintsAbout, projectWith } from '../support/compile.js';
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
    for (const file of filesUnder('', /\.(ya?ml|json)$/)) {
      const text = readFileSync(file, 'utf8').replaceAll('${NAMESPACE}', 'scenario');
      if (!/^\s*"?kind"?: *"?CustomResourceDefinition/m.test(text)) continue;
      for (const [path, source] of parseAll(text)
        .filter(isWholeDefinition)
        .flatMap((each) => Object.entries(generateTypes([each])))) {
        if (!sources.has(source)) files[`${sources.add(source).size}/${path}`] = source;
      }
    }
    expect(sources.size).toBe(200);
    expect(await complaintsAbout(projectWith(files))).toBe('');
  });
});
