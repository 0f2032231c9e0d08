import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { blame, build } from '../../src/entry/kustomize.js';
import { tryBlamedLine } from '../support/blame.js';
import { seeded } from '../support/properties.js';
import { realBuilds } from './real-builds.js';
import { lacks } from './requirements.js';

const countScalars = (data) =>
  typeof data === 'object' && data !== null
    ? Object.values(data).reduce((sum, part) => sum + countScalars(part), 0)
    : 1;

function filesUnder(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(
    paths
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => [path.slice(folder.length + 1), readFileSync(path)]),
  );
}

describe.skipIf(lacks('shared'))('blame on the real builds', { timeout: 1_800_000 }, () => {
  test('gives each scalar a history, with a line for each write', async () => {
    for (const { root, options } of realBuilds().filter((each) => each.succeeds)) {
      const built = await build(root, { ...options, history: true });
      const entries = blame(built);
      const isPlaced = ({ file, line, column, step }) => file && line > 0 && column > 0 && step;
      expect(
        entries.filter(({ history }) => history.length === 0 || !history.every(isPlaced)),
        root,
      ).toEqual([]);
      expect(entries.length, root).toBe(countScalars(built.objects));
    }
  });

  test('names the line whose value decides the field', async () => {
    const counts = { changed: 0, refused: 0, skipped: 0 };
    const trees = new Map();
    const small = realBuilds().filter(({ succeeds, objects }) => succeeds && objects > 0 && objects < 40);
    for (const [index, pick] of fc.sample(fc.tuple(fc.nat(small.length - 1), fc.noBias(fc.nat())), seeded(200))) {
      const {
        root,
        options: { cwd, loadRestrictor },
      } = small[index];
      if (!trees.has(cwd)) trees.set(cwd, filesUnder(cwd));
      const options = { files: trees.get(cwd), loadRestrictor };
      const all = blame(await build(root, { ...options, history: true })).filter(({ value }) => value !== '***');
      const transformed = all.filter(({ history }) => history[0].step !== 'resources');
      const entries = transformed.length > 0 ? transformed : all;
      const entry = entries[pick % entries.length];
      const verdict = await tryBlamedLine(root, options, entry);
      expect(verdict, `${root}: ${JSON.stringify(entry)}`).not.toBe('same');
      counts[verdict]++;
    }
    expect(counts.changed).toBeGreaterThan(counts.refused + counts.skipped);
  });
});
