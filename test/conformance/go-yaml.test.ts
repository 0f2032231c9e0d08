import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { stringifyJson } from '../../src/entry/index.js';
import { stringifyAll } from '../../src/entry/yaml.js';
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
    expect(stringifyAll(objects).split(/^---\n/m)).toEqual(stdout.split(/^---\n/m));
  });
});
