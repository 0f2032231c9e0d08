import { at, configMap, FAILS, over } from './inputs.js';

/** Replaces a field of the text in `data.text` with a value, which is given as YAML. */
export function replacingIn(text, path = 'a', value = 'new') {
  const target = { select: { name: 'x' }, fieldPaths: [`data.text.${path}`], options: { create: true } };
  return {
    files: over(configMap(`value: ${value}\ndata:\n  text: ${JSON.stringify(text)}`), {
      replacements: [{ source: { name: 'x', fieldPath: 'value' }, targets: [target] }],
    }),
    pick: at('data.text'),
  };
}

const toCase = ([what, text, kustomize, path, value]) => ({
  title: `a replacement in a text with ${what}`,
  ...replacingIn(text, path, value),
  kustomize,
});

export const embeddedQuirks = [
  ['document markers', '---\na: x\n...\n', 'a: new'],
  ['an anchor on the field', 'a: &n x\nb: *n\n', 'a: &n new\nb: *n'],
  ['an alias as the field', 'b: &n x\na: *n\n', 'b: &n x\na: new'],
  ['an alias on the path', 'b: &n {c: x}\na: *n', FAILS, 'a.c'],
  ['an alias in JSON', '{a: &n x, b: *n}', '{"a":"new","b":"new"}'],
  ['a merge', 'b: &n {a: x}\n<<: *n\n', 'b: &n {a: x}\n!!merge <<: *n\na: new'],
  ['a repeated key', 'a: x\na: y\n', 'a: new\na: y'],
  ['a flow mapping', 'b: {c: [1,2],\n  d: , e: http://x}\n', "b: {c: [1, 2], d: '', e: 'http://x'}\na: new"],
  ['a comma for a flow mapping', 'b: {a: x}', "b: {a: 'p,q'}", 'b.a', 'p,q'],
  ['a plain scalar of several lines', 'b: one\n  two\n\n  three\n', 'b: |-\n  one two\n  three\na: new'],
  [
    'quoted lines',
    "b: \"one\n  two\\n😀\"\nc: 'it''s\n\n  two'",
    "b: \"one two\\n\\U0001F600\"\nc: 'it''s\n\n  two'\na: new",
  ],
  ['blocks', 'b: >\n    one\n    two\nc: | # note\n    three', 'b: >\n  one two\n\nc: |- # note\n  three\na: new'],
  ['a long key', `${'k'.repeat(129)}:\n- 1`, `? ${'k'.repeat(129)}\n: - 1\na: new`],
  ['a comment that closes an item', 'b:\n- c: 1\n  # foot\n\n- c: 2\n', 'b:\n- c: 1\n  # foot\n- c: 2\na: new'],
  ['a field of another type', 'a: 1', 'a: !!int new'],
  ['a number for a string', 'a: x', 'a: "5"', 'a', '5'],
  ['an empty value to create in JSON', '{"b":1}', '{"a":"","b":1}', 'a', '""'],
  [
    'comments',
    '# top\n\n# head\na: x   # line\n\n# next\nb:  # key\n    # item\n    - 1\nc: 2\n# foot\n',
    '# top\n\n# head\na: new # line\n# next\nb: # key\n# item\n- 1\nc: 2\n# foot',
  ],
].map(toCase);

export const embeddedLosses = [
  ['two documents', 'a: x\n---\nb: 2\n', 'a: new', /loses every document but its first, as in kustomize/],
  ['two JSON values', '{"a":"x"}\n{"a":"y"}', '{"a":"new"}', /loses every document but its first/],
  ['a JSON field of another type', '{"a": 1}', '{"a": 1}', /is ignored, as in kustomize/],
].map(([what, text, kustomize, warning]) => ({ ...toCase([what, text, kustomize]), warning }));
