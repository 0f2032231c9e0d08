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

/** The output, and the warnings or the error that say how kustomize's would differ. */
async function ours(files, bugCompatible) {
  const aboutKustomize = (messages) => messages.filter((message) => message.includes('; kustomize would '));
  try {
    const { text, warnings } = await buildYaml('top', { files, bugCompatible });
    return { text, departures: aboutKustomize(warnings.map(({ message }) => message)) };
  } catch (error) {
    if (!isManifestError(error)) throw error;
    return { text: FAILED, departures: aboutKustomize([error.message]) };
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
        .map(([path, content]) => `# ${path}\n${content as string}`)
        .join('\n');
      expect((await ours(files, true)).text, input).toBe(expected);
      const careful = await ours(files, false);
      // A correction that comes with advice is confirmed against the whole result, so its warning is never idle.
      if (careful.departures.every((each) => each.includes('for the same result from both')))
        expect(careful.text === expected, input).toBe(careful.departures.length === 0);
      if (code === 0) built++;
    }
    expect(built).toBeGreaterThan(cases.length / 2);
  });
});
