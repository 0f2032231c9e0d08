import { describe, expect, test } from 'vitest';

import { buildYaml } from '../../src/entry/kustomize.js';
import { parseAll } from '../../src/entry/yaml.js';
import { keptLosses, nearMisses } from '../kustomize/kept/cases.js';
import { listItemLosses } from '../kustomize/kept/list-items.js';
import { folderWith } from '../support/files.js';
import { run } from '../support/run.js';
import { lacks } from './requirements.js';

/** Gives kustomize's objects, once keelson has printed the same bytes. */
async function builtByBoth(files, bugCompatible = false) {
  const cwd = folderWith(files);
  const { stdout, stderr, code } = await run('kustomize', ['build', '--enable-helm'], { cwd });
  expect(code, stderr).toBe(0);
  expect((await buildYaml('.', { cwd, helm: true, bugCompatible })).text).toBe(stdout);
  return parseAll(stdout);
}

describe.skipIf(lacks('kustomize', 'helm'))('kustomize', () => {
  test.each(keptLosses)("has the loss, and the warning's advice mends it: %s", async (_, each) => {
    expect(each.pick(await builtByBoth(each.files))).toEqual(each.lost);
    for (const files of each.mends) expect(each.pick(await builtByBoth(files))).toEqual(each.kept);
  });

  test.each(listItemLosses)("loses the item, and the warning's advice keeps it: %s", async (_, each) => {
    expect(each.pick(await builtByBoth(each.files, true))).toEqual(each.lost);
    for (const files of each.mends) expect(each.pick(await builtByBoth(files))).toEqual(each.kept);
  });

  test.each(nearMisses)("gives keelson's bytes for %s", async (_, files) => {
    expect(await builtByBoth(files)).toBeInstanceOf(Array);
  });
});
