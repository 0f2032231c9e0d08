import { cpSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { diffManifests, readOlderManifests } from '../../src/entry/apply.js';
import { build } from '../../src/entry/kustomize.js';
import { repositoryWith } from '../support/git.js';
import { realBuilds } from './real-builds.js';
import { lacks } from './requirements.js';

test.skipIf(lacks('shared'))(
  'each real project builds from a commit as from its checkout',
  { timeout: 900_000 },
  async () => {
    const builds = realBuilds().filter(({ succeeds }) => succeeds);
    const { top, commit } = repositoryWith({});
    for (const [project, from] of new Map(builds.map(({ project, options }) => [project, options.cwd])))
      cpSync(from, join(top, project), { recursive: true });
    commit();
    expect(builds.length).toBeGreaterThan(300);
    for (const { project, root, options } of builds) {
      const inCopy = { ...options, cwd: join(top, project) };
      const older = await readOlderManifests('HEAD', { kustomization: root }, inCopy);
      const changes = diffManifests(older, await build(root, inCopy));
      expect.soft([older.warnings, changes.map(({ fileName }) => fileName)], `${project}/${root}`).toEqual([[], []]);
    }
  },
);
