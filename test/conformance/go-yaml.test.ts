import { isDeepStrictEqual } from 'node:util';

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { stringifyJson } from '../../src/entry/index.js';
import { stringify } from '../../src/entry/yaml.js';
import { readDocuments, toData } from '../../src/yaml/parse.js';
import { folderWith } from '../support/files.js';
import { named, Widget } from '../support/objects.js';
import { awkwardText, jsonData, seeded } from '../support/properties.js';
import { run } from '../support/run.js';
import { lacks } from './requirements.js';

describe.skipIf(lacks('kubectl'))('beside kubectl', () => {
  test('the writer gives the same bytes for random data', async () => {
    // kubectl's own trip from JSON to YAML fails on DEL, and digits in keys can make Go's order vary from run to run.
    const text = awkwardText.map((each) => each.replaceAll('\x7f', ''));
    const values = fc.sample(
      jsonData(
        text,
        text.map((each) => each.replace(/\d/g, '')),
      ).mapping,
      seeded(1500),
    );
    // It reads an integer above 2^63 as a float.
    const objects = values
      .filter((value) => !/\d{19}/.test(stringifyJson(value)))
      .map((spec) => named(Widget, 'w', { metadata: { labels: { a: 'b' } }, spec }));
    const cwd = folderWith({ 'all.json': objects.map((object) => stringifyJson(object)).join('\n') });
    const { stdout, stderr } = await run(
      'kubectl',
      ['label', '--local', '--overwrite', '-f', 'all.json', 'a=b', '-o', 'yaml'],
      { cwd },
    );
    expect(stderr).toBe('');
    const theirs = stdout.split(/^(?=apiVersion)/m);
    objects.forEach((object, index) => expect(stringify(object)).toBe(theirs[index]));
  });
});

// Helm reads with kubectl's library, and unlike kubectl it can report on many texts in one run.
describe.skipIf(lacks('helm'))('beside helm', () => {
  const indent = fc.constantFrom('', '', ' ', '  ', '  ', '    ');
  const opener = fc.constantFrom('a: ', 'b: ', 'c:', '- ', '- d: ', '"e": ', '&k f: ', '<<: ', '? ', ': ', '');
  const piece = fc.constantFrom(
    ...'x|y z|1|08|1_0|.5|off|~|"q"|"q|q"|\'s\'|\'|\\|[|]|{|}|,|[1, 2]|{g: h}|&k |*k|!!str |!t |>|>-|>2| #c|#|:| |\t|\u2028'.split(
      '|',
    ),
    '|',
    '|+',
  );
  const line = fc.tuple(indent, opener, fc.array(piece, { maxLength: 2 })).map((parts) => parts.flat().join(''));

  test('the reader gives the same value, or also refuses, for random text', async () => {
    const texts = fc.sample(
      fc.array(line, { maxLength: 4 }).map((lines) => `top:\n${lines.join('\n')}\n`),
      seeded(5000),
    );
    const chart = folderWith({
      'Chart.yaml': 'apiVersion: v2\nname: reader\nversion: 1.0.0',
      'templates/read.yaml': '{{ range .Values.texts }}\n# {{ b64dec . | fromYaml | toJson }}{{ end }}\nkind: Report',
      'values.yaml': stringify({ texts: texts.map((text) => Buffer.from(text).toString('base64')) }),
    });
    const theirs = (await run('helm', ['template', chart])).stdout
      .match(/(?<=^# )\{.*/gm)
      .map((json) => JSON.parse(json));
    const read = (text) => {
      try {
        return toData(readDocuments(text, {}).next().value, 'kubectl');
      } catch (error) {
        return error.name;
      }
    };
    const differing = texts
      .map((text, index) => ({ text, ours: read(text), theirs: theirs[index].Error ? 'ManifestError' : theirs[index] }))
      .filter((each) => !isDeepStrictEqual(each.ours, each.theirs));
    expect(theirs.filter((value) => !value.Error).length).toBeGreaterThan(texts.length / 5);
    expect(differing.slice(0, 20).map((each) => JSON.stringify(each))).toEqual([]);
  });
});
