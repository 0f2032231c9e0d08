// Random schemas of three libraries, each with a maker of values that nearly fit it.
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import * as v from 'valibot';
import { z } from 'zod';

import { choicesFrom } from './choices.js';

const TEXTS = [
  '',
  'a',
  'ab',
  'abc',
  'A',
  'a b',
  ' a',
  'a\n',
  'a\rb',
  'a\u00a0b',
  'a\vb',
  'a.b',
  'a-b',
  'é',
  '12',
  '[',
  'a{',
  'auto',
];
const NUMBERS = [-3, -1.5, -1, -0.5, -0.25, 0, 0.25, 0.5, 1, 1.5, 1.75, 2, 3, 4, 6, 65, 1e6];
const JUNK = [null, true, 0, 1.5, 'a', [], ['a'], {}, { a: 1 }];
const PATTERNS = [
  /^a/,
  /^[a-z]+$/,
  /^\S+$/,
  /^a.b$/,
  /\s/,
  /^[\w.-]{2,3}$/,
  /^\p{L}+$/u,
  /^(?<x>a|ab)$/,
  /[[\]]|a{/,
  /^[^\s-]*$/,
  /\u00e9|\d\b/,
];
const FORMATS = {
  email: ['a@shop.example', 'a', 'a@', 'a b@shop.example'],
  uuid: ['3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b', '3f2b8c1e', 'a'],
  url: ['https://shop.example/a?b', 'mailto:a@shop.example', '/a', 'shop.example', ''],
  ipv4: ['10.0.0.1', '10.0.0.256', '::1'],
  ipv6: ['::1', '::ffff:10.0.0.1', '10.0.0.1', 'fe80::1::'],
  base64: ['YQ==', '', 'YQ', '!'],
};
const TIMES = [
  '2030-01-02T03:04:05Z',
  '2030-01-02T03:04:05.678Z',
  '2030-01-02T03:04:05+01:00',
  '2030-01-02T03:04',
  '2030-01-02',
  '2030-13-02',
];

/** Each library's way to say the same things. `field` wraps a field that is optional, or has a default. */
const LIBRARIES = {
  zod: {
    text: ({ min, max, patterns }) => patterns.reduce((text, each) => text.regex(each), z.string().min(min).max(max)),
    number: ({ isInteger, low, high, isOpen, step }) => {
      const base = isInteger ? z.int() : z.number();
      const bounded = isOpen ? base.gt(low).lt(high) : base.min(low).max(high);
      return step ? bounded.multipleOf(step) : bounded;
    },
    format: (name) => ({ ...z })[name](),
    times: [z.iso.datetime(), z.iso.datetime({ offset: true }), z.iso.datetime({ local: true }), z.iso.date()],
    boolean: z.boolean(),
    unknowns: [z.unknown(), z.json()],
    choice: (values) => z.literal(values),
    nullable: (schema) => schema.nullable(),
    list: (item, min, max) => z.array(item).min(min).max(max),
    map: (value) => z.record(z.string(), value),
    union: (branches, key) => (key ? z.discriminatedUnion(key, branches) : z.union(branches)),
    field: (schema, fallback) =>
      fallback === undefined
        ? schema.optional()
        : typeof fallback === 'object'
          ? schema.prefault(fallback)
          : schema.default(fallback),
    object: (fields, mode) => ({ strip: z.object, strict: z.strictObject, loose: z.looseObject })[mode](fields),
    inexpressible: [
      z.string().refine((text) => text !== 'a'),
      z.string().regex(/a/i),
      z.string().trim(),
      z.string().regex(/^(?!a)/),
      z.tuple([z.string(), z.int()]),
      z.coerce.number(),
      z.number().catch(1),
      z.number().multipleOf(0.5),
    ],
    finish: (schema) => schema,
  },
  valibot: {
    text: ({ min, max, patterns }) =>
      v.pipe(v.string(), v.minLength(min), v.maxLength(max), ...patterns.map((each) => v.regex(each))),
    number: ({ isInteger, low, high, isOpen, step }) =>
      v.pipe(
        v.number(),
        ...(isInteger ? [v.integer()] : []),
        ...(isOpen ? [v.gtValue(low), v.ltValue(high)] : [v.minValue(low), v.maxValue(high)]),
        ...(step ? [v.multipleOf(step)] : []),
      ),
    format: (name) => v.pipe(v.string(), { ...v }[name]()),
    times: [v.isoTimestamp(), v.isoDateTime(), v.isoDate()].map((action) => v.pipe(v.string(), action)),
    boolean: v.boolean(),
    unknowns: [v.unknown()],
    choice: (values) => v.union(values.map((value) => v.literal(value))),
    nullable: (schema) => v.nullable(schema),
    list: (item, min, max) => v.pipe(v.array(item), v.minLength(min), v.maxLength(max)),
    map: (value) => v.record(v.string(), value),
    union: (branches, key) => (key ? v.variant(key, branches) : v.union(branches)),
    field: (schema, fallback) => v.optional(schema, fallback),
    object: (fields, mode) => ({ strip: v.object, strict: v.strictObject, loose: v.looseObject })[mode](fields),
    inexpressible: [v.check((text) => text !== 'a'), v.regex(/a/i), v.trim(), v.transform((text) => text.length)].map(
      (action) => v.pipe(v.string(), action),
    ),
    finish: toStandardJsonSchema,
  },
  arktype: {
    text: ({ min, max, patterns }) =>
      patterns.reduce((text, each) => text.matching(each), type.string.atLeastLength(min).atMostLength(max)),
    number: ({ isInteger, low, high, isOpen, step }) => {
      const base = isInteger || step ? type.number.divisibleBy(step ?? 1) : type.number;
      return isOpen ? base.moreThan(low).lessThan(high) : base.atLeast(low).atMost(high);
    },
    format: (name) => type(`string.${name.replace('ipv', 'ip.v')}`),
    times: [type(/^\d{4}-\d\d-\d\d$/)],
    boolean: type.boolean,
    unknowns: [type.unknown],
    choice: (values) => type.enumerated(...values),
    nullable: (schema) => schema.or('null'),
    list: (item, min, max) => item.array().atLeastLength(min).atMostLength(max),
    map: (value) => type({ '[string]': value }),
    union: (branches) => type.or(...branches),
    field: (schema, fallback) =>
      fallback === undefined ? schema.optional() : schema.default(() => structuredClone(fallback)),
    // ArkType keeps the fields that an object does not declare, which the server prunes.
    object: (fields) => type({ ...fields, '+': 'reject' }),
    inexpressible: [type.string.narrow((text) => text !== 'a'), type(/a/i), type('string.trim'), type('Date')],
    finish: (schema) => schema,
  },
};

/** `random` gives whole numbers below its argument. `isInexpressible` says that a part was put in that no CRD can express. */
export function randomLibrarySchema(random) {
  const { pick, chance, some } = choicesFrom(random);
  const vendor = pick(['zod', 'zod', 'valibot', 'arktype']);
  const library = LIBRARIES[vendor];
  let isInexpressible = false;

  const accepts = (schema, value) => schema['~standard'].validate(structuredClone(value)).issues === undefined;
  const fitting = ({ schema, sample }) => Array.from({ length: 8 }, sample).find((each) => accepts(schema, each));
  // Valibot and ArkType take a list for an object, which the server refuses.
  const junk = vendor === 'zod' ? JUNK : JUNK.filter((each) => !Array.isArray(each));
  /** Most values are valid, so that a whole object is often wrong in only one place. */
  const valueOf = (node) => (chance(25) ? pick(junk) : chance(5) ? node.sample() : (fitting(node) ?? node.sample()));
  const leaf = (schema, values) => ({ schema, sample: () => pick(values) });

  const text = () =>
    leaf(
      library.text({ min: random(2), max: 2 + random(4), patterns: chance(2) ? some(() => pick(PATTERNS)) : [] }),
      TEXTS,
    );
  const number = (isInteger = chance(2)) => {
    const limits = {
      low: pick([-1.5, -1, -0.5, 0, 0.5, 1]),
      high: pick([2.5, 3, 6, 1e9]),
      step: chance(5) ? 2 : undefined,
    };
    return leaf(library.number({ isInteger, isOpen: chance(3), ...limits }), NUMBERS);
  };
  const choice = () =>
    leaf(library.choice(pick([['a'], ['a', 'a.b', 'A'], [1, 2], [0.5, 1.5], [true], [1, 'auto']])), [
      ...TEXTS,
      ...NUMBERS,
      'a',
      1,
      true,
      false,
    ]);
  const union = (branches, key?: string) => ({
    schema: library.union(
      branches.map(({ schema }) => schema),
      key,
    ),
    sample: () => pick(branches).sample(),
  });
  const scalars = [
    text,
    text,
    number,
    number,
    choice,
    (name = pick(Object.keys(FORMATS))) => leaf(library.format(name), FORMATS[name]),
    () => leaf(pick(library.times), TIMES),
    () => leaf(library.boolean, [true, false]),
    () => leaf(pick(library.unknowns), [...JUNK, { a: { b: [null] } }]),
    () => union([number(true), chance(2) ? text() : leaf(library.choice(['auto', 'a.b']), TEXTS)]),
    () => union([text(), text()]),
  ];

  function object(
    depth,
    {
      fixed = {},
      names = ['a', 'b', 'c', 'x-y'],
      mode = pick(['strip', 'strip', 'strict', 'loose']),
      hasDefaults = true,
    } = {},
  ) {
    const own = [...new Set(some(() => pick(names), 3))].map((name) => {
      const node = any(depth + 1);
      const fallback = hasDefaults && chance(3) ? (fitting(node) ?? undefined) : undefined;
      const isOptional = fallback !== undefined || chance(3);
      return { name, node, isOptional, schema: isOptional ? library.field(node.schema, fallback) : node.schema };
    });
    const fields = [...Object.entries(fixed).map(([name, node]) => ({ name, node, schema: node.schema })), ...own];
    const given = () =>
      fields.filter(({ isOptional }) => !chance(isOptional ? 2 : 30)).map(({ name, node }) => [name, valueOf(node)]);
    return {
      schema: library.object(Object.fromEntries(fields.map(({ name, schema }) => [name, schema])), mode),
      sample: () => ({ ...Object.fromEntries(given()), ...(chance(12) && { extra: { a: 1 } }) }),
    };
  }

  function objectUnion(depth) {
    const [isTagged, mode, shared] = [!chance(4), pick(['strip', 'strict']), pick([text, number])];
    const tags = ['one', 'two', 'three'].slice(0, 2 + random(2));
    const branches = tags.map((tag) => {
      const key = isTagged ? { type: leaf(library.choice([tag]), [tag]) } : { [`${tag}Ref`]: text() };
      const fixed = { ...key, ...(chance(2) && { shared: shared(false) }) };
      return object(depth, { fixed, names: [tag], mode, hasDefaults: chance(15) });
    });
    const node = union(branches, isTagged && vendor === 'zod' ? 'type' : undefined);
    // Of two branches' fields together, a library that strips keeps one's, and the server refuses them. The manual says so.
    return mode === 'strict'
      ? { ...node, sample: () => ({ ...(chance(5) && node.sample()), ...node.sample() }) }
      : node;
  }

  const collections = [
    object,
    object,
    objectUnion,
    (depth, item = any(depth + 1)) => ({
      schema: library.list(item.schema, random(2), 2 + random(2)),
      sample: () => Array.from({ length: random(4) }, () => valueOf(item)),
    }),
    (depth, value = any(depth + 1)) => ({
      schema: library.map(value.schema),
      sample: () => Object.fromEntries(['k', 'a.b/c'].slice(random(3)).map((key) => [key, valueOf(value)])),
    }),
  ];

  function any(depth) {
    if (chance(40)) {
      isInexpressible = true;
      return leaf(pick(library.inexpressible), [...TEXTS, ...NUMBERS]);
    }
    const node = random(3) < depth ? pick(scalars)() : pick(collections)(depth);
    return chance(7)
      ? { schema: library.nullable(node.schema), sample: () => (chance(3) ? null : node.sample()) }
      : node;
  }

  const root = object(0);
  return { vendor, schema: library.finish(root.schema), sample: root.sample, isInexpressible };
}
