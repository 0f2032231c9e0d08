import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { isManifestError } from '../../src/entry/index.js';
import { buildYaml } from '../../src/entry/kustomize.js';
import { folderWith } from '../support/files.js';
import { seeded } from '../support/properties.js';
import { randomKustomization } from '../support/random-kustomization.js';
import { run } from '../support/run.js';
import { lacks } from './requirements.js';

const FAILED = 'the build fails';

async function ours(files, bugCompatible) {
  try {
    const { text, warnings } = await buildYaml('top', { files, bugCompatible });
    return { text, departs: warnings.some(({ message }) => message.includes('; kustomize would ')) };
  } catch (error) {
    if (!isManifestError(error)) throw error;
    return { text: FAILED, departs: false };
  }
}

describe.skipIf(lacks('kustomize'))('random kustomizations', () => {
  test("give kustomize's bytes, unless a warning says that they do not", { timeout: 3_600_000 }, async () => {
    const cwd = folderWith();
    const cases = fc.sample(randomKustomization, seeded(100));
    let built = 0;
    for (const files of cases) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(cwd, path)), { recursive: true });
        writeFileSync(join(cwd, path), content);
      }
      const { stdout, code } = await run('kustomize', ['build', 'top'], { cwd });
      const expected = code === 0 ? stdout : FAILED;
      const input = Object.entries(files)
        .map(([path, content]) => `# ${path}\n${content}`)
        .join('\n');
      expect((await ours(files, true)).text, input).toBe(expected);
      const careful = await ours(files, false);
      expect(careful.departs || careful.text === expected, input).toBe(true);
      if (code === 0) built++;
    }
    expect(built).toBeGreaterThan(cases.length / 2);
  });
});
