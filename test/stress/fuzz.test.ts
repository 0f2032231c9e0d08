// Whatever the text, each of our parsers gives a result or one of our errors.
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { checkFieldSelector } from '../../src/core/selectors/parse-selector.js';
import { parseManifests } from '../../src/entry/apply.js';
import { isKeelsonError, parseJson, parseQuantity, parseSelector } from '../../src/entry/index.js';
import { build } from '../../src/entry/kustomize.js';
import { jsonPath, jsonPathTemplate } from '../../src/entry/operations.js';
import { parseAll } from '../../src/entry/yaml.js';
import { jsonData, seeded } from '../support/properties.js';

const OBJECT = 'apiVersion: v1\nkind: A\nmetadata: {name: a}\n';
const target = `${OBJECT}a: [{name: a, b: [1]}, x]\nb: {a: 'a: {b: c}', c: null}`;
const building = (kustomization, text = target) =>
  build('.', {
    files: { 'kustomization.yaml': JSON.stringify({ resources: ['a.yaml'], ...kustomization }), 'a.yaml': text },
  });
const replacing = (fieldPath, path, create) =>
  building({
    replacements: [
      {
        source: { kind: 'A', fieldPath },
        targets: [{ select: { kind: 'A' }, fieldPaths: [path], options: { create } }],
      },
    ],
  });

const YAML = [
  ...String.raw`a a: - ? : , [ ] { } " ' \ \x \u1 & &a * *a ! !! !!int !!binary <<: | > |2- # % %YAML --- ... ~ 0x 1e .inf é`.split(
    ' ',
  ),
  ' ',
  ' ',
  '  ',
  '\n',
  '\n',
  '\n  ',
  '\t',
  '\r',
  '\0',
  '\ufeff',
  '\ud800',
  ': ',
  '- ',
];
const PATH = String.raw`a b name . . [ ] = * 0 1 - -1 / \ ( + 99999999999 [name=a] __proto__ metadata`.split(' ');
const JSON_PATH = [
  ...String.raw`{ } {. .. .a .b * [ ] [0] [*] [-1:] [?( )] @ $ == < , : ' " \ 1 - true {range {end} é`.split(' '),
  ' ',
  '\n',
];
const SELECTOR = [...String.raw`a a/b . = == != ! ( ) , in notin < > 1 - \ é`.split(' '), ' '];

const PARSERS = {
  YAML: [YAML, (text) => parseAll(text)],
  'YAML as kustomize reads it': [YAML, (text) => building({ namePrefix: 'p-' }, OBJECT + text)],
  manifests: [YAML, (text) => parseManifests(OBJECT + text)],
  JSON: [String.raw`{ } [ ] "a" " : , 1 - 0 . e 12345678901234567890 \ \u null "__proto__"`.split(' '), parseJson],
  'label selectors': [SELECTOR, parseSelector],
  'field selectors': [SELECTOR, checkFieldSelector],
  quantities: ['0 1 999999999 . + - e E m n k Ki Ei i'.split(' '), (text) => String(parseQuantity(text).add('1'))],
  JSONPath: [JSON_PATH, (text, data) => jsonPath(text)(data)],
  'JSONPath templates': [JSON_PATH, (text, data) => jsonPathTemplate(`{${text}}`)(data)],
  'field paths that are read': [PATH, (text) => replacing(text, 'metadata.name', false)],
  'field paths that are created': [PATH, (text) => replacing('metadata.name', text, true)],
  'field specs': [PATH, (path) => building({ labels: [{ pairs: { a: 'b' }, fields: [{ path, create: true }] }] })],
};

async function expectOnlyOurErrors(use, ...input) {
  try {
    await use(...input);
  } catch (error) {
    expect(isKeelsonError(error), error.stack).toBe(true);
  }
}

test.each(Object.keys(PARSERS))('%s, from random pieces', async (name) => {
  const [pieces, use] = PARSERS[name];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: 'max' }).map((each) => each.join(''));
  await fc.assert(
    fc.asyncProperty(text, jsonData(fc.constantFrom('a', 'b')).value, (...input) => expectOnlyOurErrors(use, ...input)),
    seeded(1500),
  );
});

test.each(Object.keys(PARSERS))('%s, from a few pieces repeated until a stack would overflow', async (name) => {
  const [pieces, use] = PARSERS[name];
  const some = (maxLength) => fc.array(fc.constantFrom(...pieces), { maxLength }).map((each) => each.join(''));
  await fc.assert(
    fc.asyncProperty(some(2), some(3), some(2), (head, unit, tail) =>
      expectOnlyOurErrors(use, head + unit.repeat(20_000) + tail, { a: [1] }),
    ),
    seeded(40),
  );
});
