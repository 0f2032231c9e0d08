import { describe, expect, test } from 'vitest';

import { build, buildYaml } from '../../src/entry/kustomize.js';
import { folderWith } from '../support/files.js';
import { programIn } from '../support/programs.js';
import { keptLosses, nearMisses } from './kept/cases.js';
import { inline, over, pod } from './kept/inputs.js';
import { harmlessPorts, listItemLosses } from './kept/list-items.js';

const RENDER = `
const namespace = args.find((arg) => arg.startsWith('--namespace='))?.slice(12) ?? 'default';
const template = fs.readFileSync(args.at(-1) + '/templates/all.yaml', 'utf8');
process.stdout.write(template.replaceAll('{{ .Release.Namespace }}', namespace));`;

/** Builds from memory, or if there is a chart, from disk with a stand-in for helm. */
async function built(files, bugCompatible = false) {
  const cwd = Object.keys(files).some((path) => path.includes('charts/')) ? folderWith(files) : undefined;
  const options = cwd ? { cwd, helm: { command: programIn(cwd, 'helm.cjs', RENDER) } } : { files };
  return build('.', { ...options, bugCompatible });
}

describe('a loss that is kept', () => {
  test.each(keptLosses)('%s', async (_, { files, mends, pick, lost, kept, warning, file, line = '' }) => {
    const { objects, warnings } = await built(files);
    expect(pick(objects)).toEqual(lost);
    expect(warnings).toHaveLength(1);
    const [given] = warnings;
    expect(given.message).toMatch(warning);
    expect(given.message).toMatch(`${file ?? given.file}:${given.line}:${given.column}: `);
    expect(given.file).toBe(file ?? given.file);
    expect(files[given.file].split('\n')[given.line - 1]).toContain(line);
    expect(given.message).not.toMatch(/hunter2|aHVudGVyMg/);
    expect(await built(files, true)).toMatchObject({ objects, warnings });

    for (const mended of mends) {
      const result = await built(mended);
      expect([pick(result.objects), result.warnings]).toEqual([kept, []]);
    }
  });
});

describe('with bugCompatible, a list item that is lost', () => {
  test.each(listItemLosses)('%s', async (_, { files, mends, pick, lost, kept, warning }) => {
    const { objects, warnings } = await built(files, true);
    expect([pick(objects), warnings]).toMatchObject([lost, [{ message: expect.stringMatching(warning) }]]);
    for (const mended of mends) {
      const result = await built(mended, true);
      expect([pick(result.objects), result.warnings]).toEqual([kept, []]);
    }
  });

  test('has no warning where both ports stay', async () => {
    const { objects, warnings } = await built(harmlessPorts, true);
    expect([objects[0].spec.ports.length, warnings]).toEqual([3, []]);
  });
});

test.each(nearMisses)('there is no warning for %s', async (_, files) => {
  expect((await built(files)).warnings).toEqual([]);
});

const reordering = [pod({ initContainers: [{ name: 'a' }, { name: 'b' }] }), pod({ initContainers: [{ name: 'b' }] })];

test("a name that a replacement copied from a Secret is masked in a loss's warning", async () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { a: 'hunter2' } };
  const files = over(
    [
      secret,
      pod({
        env: [
          { name: 'A', value: 'a' },
          { name: 'x', value: 'a' },
        ],
      }),
    ],
    {
      replacements: [
        {
          source: { kind: 'Secret', fieldPath: 'stringData.a' },
          targets: [{ select: { kind: 'Pod' }, fieldPaths: ['spec.env.1.name'] }],
        },
        {
          sourceValue: 'h',
          targets: [{ select: { kind: 'Pod' }, fieldPaths: ['spec.env.0.name', 'spec.env.[name=h].value'] }],
        },
      ],
    },
  );
  const { warnings } = await buildYaml('.', { files });
  expect(warnings.map(({ message }) => message)).toEqual([expect.stringContaining('also writes to *** of')]);
});

test('a loss is still found after a function has changed the object', async () => {
  const { warnings } = await build(
    {
      resources: ['all.yaml'],
      patches: [inline(reordering[1])],
      transformers: [(objects) => objects.map((each) => ({ ...each, extra: 1 }))],
    },
    { files: over(reordering[0]) },
  );
  expect(warnings.map(({ message }) => message)).toEqual([expect.stringContaining('b run before a')]);
});
