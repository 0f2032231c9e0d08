import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';

import { compileGoRegExp } from '../../src/core/formats/go-regexp.js';
import { goPatternOf, matchesGoPattern } from '../../src/crd/structural/patterns.js';
import { check } from '../../src/entry/check.js';
import { DefinitionError, defineResource, definitionOf } from '../../src/entry/crd.js';

const site = (options) => defineResource({ group: 'shop.example', version: 'v1', kind: 'Site', ...options });

function problemsOf(options): string[] {
  try {
    definitionOf([site(options)]);
    return [];
  } catch (error) {
    if (!(error instanceof DefinitionError)) throw error;
    return error.problems.map(({ path, message }) => `${path}: ${message}`);
  }
}

const zod = (a) => z.object({ a });
const valibot = (a) => toStandardJsonSchema(v.object({ a }));
const ark = (a) => type({ a });
/** A library that keelson has no hooks for. */
const stranger = (schema) => ({
  '~standard': {
    vendor: 'stranger',
    validate: schema['~standard'].validate,
    jsonSchema: { input: () => z.toJSONSchema(schema, { io: 'input' }) },
  },
});
const tagged = (one, two) =>
  z.discriminatedUnion('type', [
    z.object({ type: z.literal('one'), ...one }),
    z.object({ type: z.literal('two'), ...two }),
  ]);
const Tree = z.object({
  get children() {
    return z.array(Tree);
  },
});
const shared = z.string().refine(Boolean);

describe('a check that a CRD cannot express is an error, unless it is left to a webhook', () => {
  test.each([
    ['a refinement', 'spec.a', zod(z.string().refine(Boolean))],
    ['a refinement', 'spec.a', zod(z.string().check(() => {}))],
    [
      'a refinement',
      'spec.a',
      zod(
        z
          .string()
          .superRefine(() => {})
          .optional(),
      ),
    ],
    ['a refinement', 'spec.a', zod(z.string().optional().refine(Boolean).describe('A'))],
    ['a refinement', 'spec.a', zod(z.custom((value) => value !== 1))],
    ['a refinement', 'spec.a', zod(z.string().meta({ id: 'Named' }).refine(Boolean))],
    ['a refinement', 'spec.a', zod(z.union([z.union([z.string(), z.int()]).refine(Boolean), z.null()]))],
    ['a refinement', 'spec.a', zod(z.record(z.string().refine(Boolean), z.int()))],
    ['a refinement', 'spec.a', zod(z.json().refine(Boolean))],
    ['a refinement', 'spec.a', zod(z.intersection(z.object({ b: z.int() }).refine(Boolean), z.object({ c: z.int() })))],
    ['a refinement', 'spec.a[].b', zod(z.array(z.object({ b: z.lazy(() => shared).nullable() })))],
    ['a refinement', 'spec.a', valibot(v.pipe(v.string(), v.check(Boolean)))],
    ['a refinement', 'spec.a', ark(type.string.narrow(Boolean))],
    ['the flag i', 'spec.a', zod(z.string().regex(/a/i))],
    ['the flag m', 'spec.a', valibot(v.pipe(v.string(), v.regex(/^a/m)))],
    ['the flag i', 'spec.a', ark(/a/i)],
    ['the check max_length', 'spec.a', zod(z.templateLiteral(['a', z.string()]).check(z.maxLength(300)))],
    ['the check less_than', 'spec.a', zod(z.int().optional().check(z.lt(5000)))],
    ['a lookahead', 'spec.a', zod(z.hostname())],
    ['a lookbehind', 'spec.a', zod(z.string().regex(/(?<!a)b/))],
    ['a backreference', 'spec.a', zod(z.string().regex(/(a)\1/))],
    ['more than 1000 repeats', 'spec.a', zod(z.string().regex(/(a{1,63}\.){1,20}/))],
    ['recursion', 'spec.a.children[]', zod(Tree)],
    ['the format "jwt"', 'spec.a', zod(z.jwt())],
    ["a URL's protocol", 'spec.a', zod(z.httpUrl())],
    ['the second schema of a pipe', 'spec.a', zod(z.string().pipe(z.email()))],
    ['the second schema of a pipe', 'spec.a', valibot(v.pipe(v.unknown(), v.string()))],
    ['a multiple of 0.5', 'spec.a', zod(z.number().multipleOf(0.5))],
    ['a tuple', 'spec.a', zod(z.tuple([z.string(), z.int()]))],
    ["a restriction on a map's keys", 'spec.a', zod(z.record(z.string().max(3), z.int()))],
    ['named fields beside', 'spec.a', zod(z.object({ b: z.int() }).catchall(z.string()))],
    ['this union of string and boolean', 'spec.a', zod(z.union([z.string(), z.boolean()]))],
    ['this union of objects', 'spec.a', zod(z.union([z.object({ b: z.int() }), z.object({ b: z.int(), c: z.int() })]))],
    ['a field whose type or options differ', 'spec.a.b', zod(tagged({ b: z.int() }, { b: z.boolean() }))],
    ['a check that is not in', 'spec.a[]', stranger(zod(z.array(z.int().refine((count) => count % 2 === 0))))],
  ])('%#: %s', async (what, path, spec) => {
    const problems = problemsOf({ spec });
    expect(problems[0]).toContain(`${path}: a CRD cannot express ${what}`);
    expect(problems[0]).toContain('leaveToWebhook');
    expect(await check([definitionOf([site({ spec, fields: { 'spec.a': { leaveToWebhook: true } } })])])).toEqual([]);
  });

  test('leaving one field excuses no other', () => {
    const spec = z.object({ a: shared.meta({ leaveToWebhook: true }), ab: shared });
    expect(problemsOf({ spec })).toEqual([expect.stringMatching(/^spec\.ab: .* a refinement/)]);
  });
});

test.each([
  ['a transform', 'spec.a', zod(z.string().transform((text) => text.length))],
  ['a transform', 'spec.a', zod(z.string().trim())],
  ['a transform', 'spec.a', zod(z.preprocess(String, z.string()))],
  ['a transform', 'spec.a', valibot(v.pipe(v.string(), v.transform(Number), v.number()))],
  ['a transform', 'spec.a[].b', ark(type({ b: 'string.trim' }).array())],
  ['a transform', 'spec.a', stranger(zod(z.string().toLowerCase()))],
  ['a coercion', 'spec.a', zod(z.coerce.number())],
  ['a fallback', 'spec.a', zod(z.int().catch(1))],
  ['a fallback', 'spec.a', valibot(v.fallback(v.number(), 1))],
  ['the type date', 'spec.a', zod(z.date())],
  ['the type bigint', 'spec.a', valibot(v.bigint())],
  ['the type date', 'spec.a', ark('Date')],
  ['a default that differs each time', 'spec.a', zod(z.string().default(() => crypto.randomUUID()))],
  ['a default that skips', 'spec.a', zod(z.object({ b: z.int().default(1) }).default({}))],
  ['a transform or a default', 'spec.a', zod(z.int().optional().meta({ default: 1 }))],
  ['a default that only some branches', 'spec.a.b', zod(tagged({ b: z.int().default(1) }, {}))],
  ['the type bigint', 'spec.a', valibot(v.optional(v.bigint(), 1n))],
  ['a CEL rule', 'spec.a', zod(z.union([z.boolean(), z.int().meta({ rules: ['self > 0'] })]))],
  ['a default inside', 'spec.a', zod(z.union([z.string(), z.object({ b: z.int().default(1) })]))],
])('%#: no webhook excuses %s', (what, path, spec) => {
  const problems = problemsOf({ spec, fields: { spec: { leaveToWebhook: true } } });
  expect(problems[0]).toContain(`${path}: a CRD cannot express ${what}`);
});

test.each([
  [
    { spec: zod(z.int().meta({ rule: ['self > 0'] })) },
    'spec.a: the metadata "rule" means nothing in a CRD; did you mean "rules"?',
  ],
  [{ spec: zod(z.int().meta({ rules: 'self > 0' })) }, 'spec.a: rules must be a list'],
  [{ spec: zod(z.int()), fields: { 'spec.a': { listKey: ['b'] } } }, 'did you mean "listKeys"?'],
  [
    { spec: z.object({ host: z.string() }), fields: { 'spec.hosts': {} } },
    'spec has no field "hosts"; did you mean "host"?',
  ],
  [{ spec: zod(z.array(zod(z.int()))), fields: { 'spec.a.a': {} } }, 'whose parts are spec.a[]'],
  [{ spec: zod(z.array(zod(z.int().optional())).meta({ listKeys: ['a'] })) }, 'is not required and has no default'],
  [{ spec: zod(z.int().min(1).default(0)) }, 'spec.a: default is invalid: 0 is less than 1'],
  [{ spec: zod(z.string().regex(/^\S+$/).default('a b')) }, 'spec.a: default is invalid: "a b" does not match'],
  [{ spec: zod(z.int()), fields: { 'spec.a': { embed: { schema: {} } } } }, 'make that schema unknown'],
  [
    { status: z.object({ url: z.string() }), columns: { URL: '.status.uri' } },
    'the column URL would be empty: status has no field "uri"',
  ],
  [{ spec: z.object({ replicas: z.int() }), scale: true }, 'at .status.replicas, but the object has no field "status"'],
  [
    { status: z.object({ conditions: z.string() }), conditions: true },
    'status.conditions: is added by conditions: true',
  ],
  [{ spec: zod(z.int()), selectableFields: ['.spec.b'] }, 'selectableFields[0].jsonPath'],
  [{ spec: ark(type.number.configure({ rules: ['self > 0'] })) }, 'spec.a: ArkType leaves the metadata "rules" out'],
  [{ spec: zod(zod(z.int()).prefault({ a: 1, b: 2 })) }, 'spec.a: default.b is invalid: there is no such field'],
  [{ group: 'shop' }, 'spec.group: "shop" is not a domain'],
  [{ shortNames: ['Site'] }, 'spec.names.shortNames[0]'],
])('%#: a mistake is named', (options, message) => {
  expect(problemsOf(options).join('\n')).toContain(message);
});

test('rules that are given in several steps all hold', () => {
  const [low, high] = [{ rules: ['self > 1'] }, { rules: [{ rule: 'self < 9' }] }];
  for (const spec of [
    zod(z.int().meta(low).meta(high)),
    zod(z.int().meta(low).max(20).optional().meta(high)),
    zod(z.int().meta(low).nullable().meta(high).default(2)),
    zod(
      z
        .int()
        .meta({ ...low, id: 'Count' })
        .optional()
        .meta(high),
    ),
    valibot(v.pipe(v.optional(v.pipe(v.number(), v.metadata(low))), v.metadata(high))),
  ]) {
    const { properties } = definitionOf([site({ spec })]).spec.versions[0].schema.openAPIV3Schema;
    expect(properties.spec.properties.a['x-kubernetes-validations']).toEqual([
      { rule: 'self > 1' },
      { rule: 'self < 9' },
    ]);
  }
});

test('bad arguments are refused', () => {
  const [v1, v2] = [site({}), site({ version: 'v2' })];
  expect(() => site({ spec: v.object({}) })).toThrow('toStandardJsonSchema');
  expect(() => site({ shortName: ['a'] })).toThrow('did you mean "shortNames"?');
  expect(() => site({ kind: undefined })).toThrow('needs a kind');
  expect(() => definitionOf(v1)).toThrow('needs a list');
  expect(() => definitionOf([v1, v2])).toThrow('stored: "v1" or "v2"');
  expect(() => definitionOf([v1], { storage: 'v2' })).toThrow('stored: "v1"');
  expect(() => definitionOf([v1, v1], { storage: 'v1' })).toThrow('spec.versions[1]');
  expect(() => definitionOf([v1, site({ kind: 'Shop' })])).toThrow('both Site and Shop');
  expect(() => definitionOf([v1], { conversion: { url: 'http://localhost' } })).toThrow('clientConfig.url');
});

test('shared schemas that expand without measure are refused', () => {
  const $defs = Object.fromEntries(
    Array.from({ length: 40 }, (_, level) => {
      const next = level === 39 ? { type: 'string' } : { $ref: `#/$defs/${level + 1}` };
      return [level, { type: 'object', properties: { a: next, b: next } }];
    }),
  );
  const spec = { '~standard': { vendor: 'stranger', jsonSchema: { input: () => ({ $ref: '#/$defs/0', $defs }) } } };
  expect(problemsOf({ spec })).toEqual(['spec: expands to more than 50000 schemas']);
});

test('check finds a CEL rule that does not compile, or costs too much', async () => {
  const findingsOf = (rule) =>
    check([definitionOf([site({ spec: zod(z.array(z.string())).meta({ rules: [rule] }) })])]);
  expect(await findingsOf('self.b > 0')).toMatchObject([{ message: expect.stringContaining('not valid CEL') }]);
  expect(await findingsOf('self.a.all(x, x in self.a)')).toMatchObject([{ message: expect.stringContaining('cost') }]);
});

test('a pattern matches the same texts in Go as in JavaScript', () => {
  const texts = [...Array.from('ab-/^_{}[]\\ \t\n\r\v\b\0\u00a0\u2028\ufeffé'), '', 'ab', 'a{,2}', 'aa', 'a\n', ':]'];
  const sources = String.raw`^.$ ^\s$ ^\S$ [\s-b] [^\s] [\w-\/] [\s\S] [^] a[] [[:alpha:]] [\b] \0 \u00e9 \x2d \- \_ \/ a{,2} ^a{02}$ } ] [a^] [\^] a$ ^(?<n>a)+?b \\ [\\] \Ba`;
  for (const source of sources.split(' ')) {
    const pattern = goPatternOf(source);
    const expected = texts.filter((text) => new RegExp(source).test(text));
    expect(
      texts.filter((text) => compileGoRegExp(pattern).test(text)),
      source,
    ).toEqual(expected);
    expect(
      texts.filter((text) => matchesGoPattern(pattern, text)),
      source,
    ).toEqual(expected);
  }
});

test('validate gives what the schemas refuse, with paths, and leaves the conditions to the server', async () => {
  const Site = site({
    spec: z.object({ hosts: z.array(z.string().refine(async (host) => host !== 'taken', 'is taken')) }),
    status: toStandardJsonSchema(v.strictObject({ url: v.optional(v.string('is no text')) })),
    conditions: true,
  });
  expect(await Site.validate({ spec: { hosts: ['a'] } })).toEqual([]);
  expect(await Site.validate({ spec: { hosts: [] }, status: { conditions: [], observedGeneration: 1 } })).toEqual([]);
  expect(await Site.validate({ spec: { hosts: ['a', 'taken'] }, status: { url: 1 } })).toEqual([
    { path: 'spec.hosts[1]', message: 'is taken' },
    { path: 'status.url', message: 'is no text' },
  ]);
});

test('a kind knows its plural and its scope', () => {
  const plurals = ['Site', 'Policy', 'Gateway', 'Class', 'Mesh'].map((kind) => site({ kind }).plural);
  expect(plurals).toEqual(['sites', 'policies', 'gateways', 'classes', 'meshes']);
  expect([site({}).scope, site({ scope: 'Cluster' }).scope]).toEqual(['Namespaced', 'Cluster']);
});

describe.each(['rules', 'x-kubernetes-validations'])('later metadata keeps the earlier %s', (keyword) => {
  const [first, second] = ['a', 'b'].map((text) => ({ [keyword]: [{ rule: `self != '${text}'` }] }));
  test.each([
    zod(z.string().meta(first).optional().meta(second)),
    zod(z.lazy(() => z.string().meta(first)).meta(second)),
    valibot(v.pipe(v.string(), v.metadata(first), v.metadata(second))),
  ])('%#', (spec) => {
    const { properties } = definitionOf([site({ spec })]).spec.versions[0].schema.openAPIV3Schema.properties.spec;
    expect(properties.a['x-kubernetes-validations']).toEqual([...first[keyword], ...second[keyword]]);
  });
});

test.each([
  [z.union([z.string(), z.number()]), /z\.int\(\).*fieldOf/],
  [z.httpUrl(), /z\.url\(\)\.regex/],
  [z.string().trim(), /with a pattern/],
])('a common schema is refused with what to write instead: %#', (schema, advice) => {
  expect(problemsOf({ spec: zod(schema) })).toEqual([expect.stringMatching(advice)]);
});
