import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

import { expect, test } from 'vitest';

import { cli } from '../../scripts/project.mjs';
import { parseAll } from '../../src/entry/yaml.js';
import { folderWith } from '../support/files.js';
import { node } from '../support/run.js';

const OBJECT = 'apiVersion: v1\nkind: A\nmetadata: {name: a}\n';
const COMMANDS = [['build'], ['annotate', '--local', '-f', 'a.yaml', 'a=b', '-o', 'yaml']];
const folderFor = (manifest) => folderWith({ 'kustomization.yaml': 'resources: [a.yaml]', 'a.yaml': manifest });
const inLittleMemory = (args, cwd) => node(['--max-old-space-size=128', cli, ...args], { cwd });
const refusal = (words) => ({
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^error: .*${words}.*\n$`)),
  code: 1,
});
const doubling = Array.from({ length: 60 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`);

test.each([
  ['500 levels', `${OBJECT}a: ${'['.repeat(5_000_000)}`],
  ['500 levels', `${OBJECT}a:\n${'- '.repeat(5_000_000)}x`],
  ['500 levels', '{"a":'.repeat(1_000_000)],
  ['1,000,000 nodes', `${OBJECT}a0: &a0 x\n${doubling.join('\n')}`],
])('past the limit of %s, a file is refused in little memory', async (limit, manifest) => {
  for (const args of COMMANDS) expect(await inLittleMemory(args, folderFor(manifest))).toEqual(refusal(limit));
});

test('so is a file that is too large, and a kustomization that is too deep', async () => {
  const cwd = folderFor('');
  truncateSync(join(cwd, 'a.yaml'), 256 * 2 ** 20 + 1);
  for (const args of COMMANDS) expect(await inLittleMemory(args, cwd)).toEqual(refusal('256 MiB'));

  const layers = Array.from({ length: 102 }, (_, level) => [
    `${level}/kustomization.yaml`,
    `resources: [../${level + 1}]`,
  ]);
  expect(await inLittleMemory(['build', '0'], folderWith(Object.fromEntries(layers)))).toEqual(refusal('100'));
});

const many = Array.from(
  { length: 2000 },
  (_, index) => `${OBJECT.replace('name: a', `name: a${index}`)}text: ${'é'.repeat(500)}`,
).join('\n---\n');

test.each(COMMANDS)('%s ends quietly when its reader leaves, and waits for a slow one', async (...args) => {
  const start = () => spawn(process.execPath, [cli, ...args], { cwd: folderFor(many) });
  const left = start();
  left.stdout.once('data', () => left.stdout.destroy());
  expect(await Promise.all([text(left.stderr), once(left, 'close')])).toEqual(['', [0, null]]);

  const chunks = [];
  for await (const chunk of start().stdout) {
    chunks.push(chunk);
    await sleep(chunks.length === 1 ? 500 : 1);
  }
  expect(parseAll(Buffer.concat(chunks)).filter((object) => object.text === 'é'.repeat(500))).toHaveLength(2000);
});
