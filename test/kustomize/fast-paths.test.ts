// buildYaml copies schemas and literal blocks from its input where it can. build() and stringifyAll never do.
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { isManifestError } from '../../src/entry/index.js';
import { build, buildYaml } from '../../src/entry/kustomize.js';
import { stringify, stringifyAll } from '../../src/entry/yaml.js';
import { parseDocuments } from '../../src/yaml/parse.js';
import { SkimmedMapping, SkimmingParser } from '../../src/yaml/read/skimming-parser.js';
import { named, Widget } from '../support/objects.js';
import { awkwardText, seeded } from '../support/properties.js';
import { ADD_FIELD, over } from './recorded/inputs.js';

const word = fc.constantFrom('type', 'object', 'a', 'B', 'a1', 'a10', 'a2', 'x-y', 'x_y', 'on', 'n', 'k'.repeat(130));
const line = fc.constantFrom('', 'text', '  indented', '# hash', 'a: b', 'tab\t.', 'space ', 'é', 'long '.repeat(20));
const block = fc.array(line, { minLength: 2, maxLength: 4 }).map((lines) => lines.join('\n'));
const { schema } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, word, block, line, fc.nat(), fc.array(word, { maxLength: 2 }), tie('schema')),
  schema: fc.dictionary(word, tie('value'), { minKeys: 1, maxKeys: 4 }),
}));

/** Ways in which an author's line may differ from the one that the writer would give. */
const respelling = fc.oneof(
  fc.constantFrom(
    ['$', ' # comment'],
    ['$', ' '],
    ['$', '\r'],
    ['$', '\n'],
    ['$', '\n# comment'],
    ['^.*', '$&\n$&'],
    ['^', ' '],
    [': ', ':  '],
    ['(\\w+):', '"$1":'],
    ['\\w+:', 'zz:'],
    ['\\|', '>'],
    ['\\|-?', '|+'],
    ['\\|', '!!str |'],
    [': ', ': &anchor '],
    ...['"a"', "'a'", 'yes', 'True', '~', '', '0x1F', '1.0', '2024-03-01', '{b: 1, a: 2}'].map((value) => [
      ': .*',
      `: ${value}`,
    ]),
  ),
  awkwardText.map((text) => [': .*', `: ${text}`]),
);

const documentText = fc
  .tuple(schema, block, fc.array(fc.tuple(fc.nat(), respelling), { maxLength: 2 }), fc.nat(7))
  .map(([openAPIV3Schema, text, changes, margin]) => {
    const lines = stringify({ openAPIV3Schema, text }).split('\n');
    for (const [at, [pattern, replacement]] of changes)
      lines[at % lines.length] = lines[at % lines.length].replace(new RegExp(pattern), replacement);
    // Half of the schemas are nested, with a margin that the writer may have to change.
    const nested = ['spec:', ...lines.map((each) => each && ' '.repeat(margin + 1) + each)];
    return stringify(named(Widget, 'w')) + (margin < 4 ? nested : lines).join('\n');
  });

const copying = (from, to) => ({
  replacements: [
    {
      source: { name: 'w', fieldPath: from },
      targets: [{ select: { name: 'w' }, fieldPaths: [to], options: { create: true } }],
    },
  ],
});
const kustomization = fc.constantFrom(
  {},
  { namePrefix: 'p-', images: [{ name: 'a', newTag: '1' }] },
  { patches: [{ patch: stringify(named(Widget, 'w', { text: 'new\ntext' })) }] },
  { patches: [{ target: { name: 'w' }, patch: ADD_FIELD }] },
  copying('openAPIV3Schema', 'deeper.copy'),
  copying('text', 'openAPIV3Schema.a'),
);

async function settled(building, textOf) {
  try {
    const built = await building;
    return { text: textOf(built), warnings: built.warnings.map(({ message }) => message).sort() };
  } catch (error) {
    if (!isManifestError(error)) throw error;
    return 'refused';
  }
}

test('the text of buildYaml is that of the objects of build', async () => {
  const cases = fc.sample(fc.tuple(documentText, kustomization, fc.boolean()), seeded(1000));
  let skimmed = 0;
  for (const [input, fields, bugCompatible] of cases) {
    const options = { files: over(input, fields), bugCompatible };
    const slow = await settled(build('.', options), ({ objects }) => stringifyAll(objects));
    expect(await settled(buildYaml('.', options), ({ text }) => text), JSON.stringify(options)).toEqual(slow);
    if (slow === 'refused') continue;
    const [{ entries }] = parseDocuments(input, { Parser: SkimmingParser, dialect: 'kustomize', allow: () => true });
    if (entries.get('openAPIV3Schema') instanceof SkimmedMapping) skimmed++;
  }
  expect(skimmed).toBeGreaterThan(cases.length / 10);
});
