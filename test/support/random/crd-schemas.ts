// Random structural schemas, values that nearly fit them, and mistakes that a CRD's author could make in them.
import { choicesFrom } from './choices.js';

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const EMBEDDED = 'x-kubernetes-embedded-resource';
const INT_OR_STRING = 'x-kubernetes-int-or-string';
const LIST_TYPE = 'x-kubernetes-list-type';
const LIST_KEYS = 'x-kubernetes-list-map-keys';
const MAP_TYPE = 'x-kubernetes-map-type';

const NAMES = ['a', 'b', 'c'];
const WORDS = ['', 'a', 'ab', 'abc', 'A', 'a-b', '1', 'é😀', 'a\nb', 'abcdef'];
const INTEGERS = [0, 1, 1, 2, 2, 3, 4, 6, -1, 65, 97];
const RARE_NUMBERS = [0.5, 1.5, 0.3, 0.1, -0.5, 2 ** 31, 2n ** 53n + 1n, 2n ** 63n - 1n, 2n ** 63n, 1e30, 1e300];
const PATTERNS = [
  '^a',
  'b$',
  '^[a-z]*$',
  '^.{2}$',
  '(?i)^A+$',
  '^\\pL+$',
  '\\d',
  '^(a|ab)(c|bcd)?$',
  '^[[:alpha:]]+\\z',
];

/** Texts that have each format, or nearly. The last formats are unknown to the server. */
export const FORMAT_SAMPLES = {
  bsonobjectid: ['507f1f77bcf86cd799439011'],
  byte: ['YQ==', 'YWI=', 'YWJj', 'YWJj\nYWJj'],
  cidr: ['10.0.0.0/8', '010.0.0.1/032', 'fd00::/64'],
  creditcard: ['4111 1111 1111 1111', '378282246310005', '6011-1111-1111-1117', '5555555555554444'],
  date: ['2024-02-29', '0001-12-31'],
  'date-time': ['2024-02-29T23:59:59Z', '2025-03-01t10:00:00.5+01:00'],
  duration: ['1h30m', '0', '1.s', '3 days', '-5ms', '1µs', '2 wk'],
  email: ['a.b@c.example', 'A B <a@b>', '"a b"@c', 'a@b (c)', 'a@[10.0.0.1]', 'g: a@b;'],
  hexcolor: ['#f80', 'FF8800'],
  hostname: ['a-b.example', 'a-b', 'ab-c', 'é.example', 'a.b1'],
  ipv4: ['10.0.0.1', '010.0.0.1', '::ffff:10.0.0.1'],
  ipv6: ['fd00::1', '::ffff:10.0.0.1', '1:2:3:4:5:6:7:0008'],
  isbn: ['0321751043', '978-0321751041'],
  isbn10: ['0-8044-2957-X'],
  isbn13: ['978 0321751041'],
  mac: ['00:1b:63:84:45:e6', '00-1b-63-84-45-e6-00-00', '001b.6384.45e6'],
  password: ['a'],
  rgbcolor: ['rgb(255, 10,0)'],
  ssn: ['000-00-0000', '000 00 0000'],
  uri: ['https://u:p@a.example:80/b%20c?d#e', '/a', 'a:b', 'http://[::1]:80', '*'],
  uuid: ['6ba7b810-9dad-11d1-80b4-00c04fd430c8'],
  uuid3: ['6ba7b810-9dad-31d1-00b4-00c04fd430c8'],
  uuid4: ['6BA7B8109DAD41D180B400C04FD430C8'],
  uuid5: ['6ba7b810-9dad-51d1-b0b4-00c04fd430c8'],
  int32: ['1'],
  'k8s-short-name': ['a-b'],
};

const METADATA = [
  { name: 'A b' },
  { name: 'a/b' },
  { name: 1 },
  { generateName: '.' },
  { namespace: 'A' },
  { labels: { a: 'b' }, creationTimestamp: null },
  { labels: { a: 'b c' } },
  { annotations: { a: 1 } },
  { lables: {} },
  { generation: -1 },
  { finalizers: ['a'] },
  {},
  null,
  'a',
];

/** Values for each keyword, among which the server refuses most in some place or other. */
const KEYWORD_VALUES = {
  $ref: ['#/a', ''],
  $schema: ['http://json-schema.org/schema#', ''],
  additionalItems: [true, false, {}],
  additionalProperties: [true, false, {}, { type: 'string' }, { type: 'string', default: 1 }, 'a', []],
  allOf: [[], [{}], [null], [{ anyOf: [{ type: 'integer' }, { type: 'string' }] }]],
  anyOf: [[{ type: 'integer' }, { type: 'string' }], [{ type: 'string' }, { type: 'integer' }], [{ items: {} }]],
  const: ['a'],
  default: ['a', 1, {}, [], null, false, { z: 1 }],
  definitions: [{}, { a: {} }],
  dependencies: [{}, { a: ['b'] }],
  description: ['a', '', 1],
  enum: [[], [null], ['a'], 'a'],
  example: [1],
  exclusiveMinimum: [true, 1],
  externalDocs: [{ url: 'a' }],
  format: ['date', 'a', ''],
  id: ['a', ''],
  items: [{}, [], [{}], { type: 'string' }, { type: 'string', typo: 1 }, { type: 1 }, true, 'a'],
  maxLength: [-1, 1.5, '1', 0],
  minProperties: [0, 1],
  multipleOf: [0, -1],
  not: [{}, { properties: { z: {} } }, { properties: { metadata: {} } }],
  nullable: [true, false],
  oneOf: [[{ required: ['z'] }], [{ properties: { a: { properties: { z: {} } } } }]],
  pattern: [
    '(',
    '(?=a)',
    '\\1',
    'a{1001}',
    '[b-a]',
    '\\Z',
    '(?P<a>a)(?P<a>b)',
    '\\p{Greek}',
    '\\_',
    'a**',
    '(a{99}){99}',
  ],
  patternProperties: [{}, { a: {} }],
  properties: [{}, { a: null }, { kind: { type: 'integer' } }, { metadata: { type: 'object' } }, { metadata: {} }, []],
  required: [['z'], [], true, [null]],
  title: ['a'],
  type: ['', 'null', 'int', 'string', 'object', 'array', ['string'], null],
  uniqueItems: [true, false],
  [EMBEDDED]: [true, false],
  [INT_OR_STRING]: [true, false],
  [LIST_KEYS]: [['a'], ['a', 'a'], ['b'], ['z'], []],
  [LIST_TYPE]: ['atomic', 'set', 'map', '', 'Map'],
  [MAP_TYPE]: ['atomic', 'granular', '', 'set'],
  [PRESERVE]: [true, false],
  'x-kubernetes-validations': [
    [],
    [{ rule: ' ' }],
    [{ rule: 'true' }],
    [{ rule: 'true &&' }],
    [{ rule: 'true\n|| true' }],
    [{ rule: 'true', message: 'a\nb' }],
    [{ rule: 'true', messageExpression: "'a" }],
    [{ rule: 'true', reason: 'Bad' }],
    ...['.a', '.a.b', "['a']", '.a[0]', 'a', '.'].map((fieldPath) => [{ rule: 'true', fieldPath }]),
  ],
};

/** `random` gives whole numbers below its argument. */
export function schemaChoicesFrom(random) {
  const { pick, chance, some } = choicesFrom(random);
  /** The keywords whose turn it is, each with a chance of one in `oneIn`. */
  const someOf = (makers, oneIn = 5) =>
    Object.fromEntries(
      Object.entries<() => unknown>(makers).flatMap(([key, make]) => (chance(oneIn) ? [[key, make()]] : [])),
    );
  const number = () => pick(chance(6) ? RARE_NUMBERS : INTEGERS);
  /** What the server makes of a limit beyond 64 bits depends on its processor. */
  const limit = () => pick([...INTEGERS, ...RARE_NUMBERS.filter((each) => each < 2 ** 62)]);
  const size = () => random(4);
  const junk = () => pick([null, null, true, pick(WORDS), number(), [], {}, [{ a: 1 }], { z: { a: null } }, [null]]);

  /** The keywords that restrict a value, and so may stand in a junctor too. */
  function restrictionsOf(shape, depth) {
    const nested = (inner = shape) => restrictionsOf(inner, depth + 1);
    const ofNumbers = { minimum: limit, maximum: limit, multipleOf: limit };
    const exclusive = { exclusiveMinimum: () => true, exclusiveMaximum: () => true };
    const ofStrings = { minLength: size, maxLength: size, pattern: () => pick(PATTERNS) };
    const byType = {
      string: { ...ofStrings, ...(depth > 0 && { format: () => 'date' }) },
      integer: { ...ofNumbers, ...exclusive, format: () => pick(['int32', 'int64', 'date']) },
      number: { ...ofNumbers, ...exclusive, format: () => pick(['float', 'double', 'int32']) },
      boolean: {},
      array: { minItems: size, maxItems: size, ...(depth > 0 && { items: () => nested(shape.items) }) },
      object: {
        minProperties: size,
        maxProperties: size,
        ...(!shape.required && { required: () => [pick(NAMES)] }),
        ...(depth > 0 && shape.properties?.a && { properties: () => ({ a: nested(shape.properties.a) }) }),
      },
    };
    const junctors = { allOf: () => some(() => nested()), oneOf: () => some(() => nested(), 3), not: nested };
    return {
      ...someOf(byType[shape.type] ?? { ...ofNumbers, ...ofStrings }, depth > 0 ? 3 : 6),
      ...someOf({ enum: () => some(() => valueFor(shape), 4) }, 12),
      ...(depth < 2 && someOf({ ...junctors, ...(!shape.anyOf && { anyOf: junctors.oneOf }) }, 20)),
    };
  }

  function shapeOf(depth) {
    const inner = () => schema(depth + 1);
    const struct = () => ({ type: 'object', properties: { a: inner(), ...someOf({ b: inner, c: inner }, 2) } });
    const scalars = [
      () => ({ type: pick(['string', 'integer', 'number', 'boolean']) }),
      () => ({ type: pick(['string', 'integer']) }),
      () => ({ type: 'string', format: pick(Object.keys(FORMAT_SAMPLES)) }),
      () => ({ [INT_OR_STRING]: true, ...someOf({ anyOf: () => [{ type: 'integer' }, { type: 'string' }] }, 2) }),
      () => ({ [PRESERVE]: true }),
    ];
    const collections = [
      struct,
      struct,
      () => ({
        ...struct(),
        ...pick([{ [PRESERVE]: true }, { additionalProperties: true }, { [MAP_TYPE]: 'atomic' }]),
      }),
      () => ({ type: 'object', additionalProperties: chance(4) ? chance(2) : inner() }),
      () => ({ type: 'array', items: inner(), ...someOf({ [PRESERVE]: () => true }) }),
      () => ({ type: 'array', [LIST_TYPE]: 'set', items: chance(2) ? inner() : { ...struct(), [MAP_TYPE]: 'atomic' } }),
      () => {
        const properties = { a: { type: 'string' }, b: { type: 'integer', default: 1 }, c: inner() };
        const items = { type: 'object', required: ['a'], properties };
        return { type: 'array', [LIST_TYPE]: 'map', [LIST_KEYS]: pick([['a'], ['b'], ['a', 'b']]), items };
      },
      () => ({ ...(chance(2) ? struct() : { type: 'object', [PRESERVE]: true }), [EMBEDDED]: true }),
    ];
    return pick(random(3) < depth || chance(4) ? scalars : collections)();
  }

  /** A schema that is structural, though its defaults may not fit it. */
  function schema(depth = 0) {
    const shape = shapeOf(depth);
    const restricted = { ...shape, ...restrictionsOf(shape, 0), ...someOf({ nullable: () => true }, 6) };
    return { ...restricted, ...someOf({ default: () => valueFor(restricted) ?? 0 }, 8) };
  }

  /** A text with one character added, removed or replaced. */
  function misspelt(text) {
    const at = random(text.length + 1);
    return text.slice(0, at) + pick(['', ...Array.from('0019afZ-.:/% @"<é\n')]) + text.slice(at + random(2));
  }

  function valueFor(of) {
    if (chance(14)) return junk();
    if (of.enum?.length && !chance(3)) return structuredClone(pick(of.enum));
    if (of.type === 'array') return Array.from({ length: size() }, () => valueFor(of.items));
    if (of.type === 'object') {
      const entries =
        typeof of.additionalProperties === 'object' ? of.additionalProperties : of.additionalProperties && {};
      const names = NAMES.filter(
        (name) => (of.properties?.[name] ?? entries) && (!chance(3) || of.required?.includes(name)),
      );
      const mapping = Object.fromEntries(names.map((name) => [name, valueFor(of.properties?.[name] ?? entries)]));
      const type = {
        apiVersion: chance(9) ? pick(['a/b/c', '', 1]) : 'v1',
        kind: chance(9) ? pick(['a b', null]) : 'A',
      };
      const resource = of[EMBEDDED] && !chance(9) && { ...type, ...someOf({ metadata: () => pick(METADATA) }, 2) };
      return { ...mapping, ...resource, ...someOf({ z: junk }, 12) };
    }
    if (of.type === 'boolean') return chance(2);
    if (of.type === 'string' && of.format) {
      const sample = pick(FORMAT_SAMPLES[of.format]);
      return chance(2) ? sample : misspelt(sample);
    }
    if (of[PRESERVE] && chance(2)) return junk();
    return of.type === 'string' || (of.type === undefined && chance(2)) ? pick(WORDS) : number();
  }

  /** A value for the schema that keeps some parts of an older one. */
  function changed(old, of) {
    if (chance(4)) return old;
    if (Array.isArray(old) && of.items) {
      const items = old.map((item) => (chance(2) ? item : changed(item, of.items)));
      return chance(3) ? [...items, valueFor(of.items)] : chance(2) ? items.toReversed() : items;
    }
    if (typeof old !== 'object' || old === null || !of.properties) return valueFor(of);
    const name = pick(Object.keys(of.properties));
    return { ...old, [name]: changed(old[name] ?? null, of.properties[name]) };
  }

  /** Sets or removes one keyword, in the schema itself or in one inside it. */
  function damage(within) {
    const { properties = {}, items, additionalProperties, not, allOf = [], anyOf = [], oneOf = [] } = within;
    const inner = [...Object.values(properties), items, additionalProperties, not, ...allOf, ...anyOf, ...oneOf].filter(
      (each) => typeof each === 'object',
    );
    if (inner.length > 0 && !chance(4)) return damage(pick(inner));
    const keyword = pick(Object.keys(KEYWORD_VALUES));
    if (chance(8)) delete within[pick(Object.keys(within))];
    else within[keyword] = structuredClone(pick(KEYWORD_VALUES[keyword]));
  }

  /** A root schema with at most one mistake. */
  function rootSchema() {
    const metadata = () => ({ type: 'object', ...someOf({ properties: () => ({ name: { type: 'string' } }) }, 2) });
    const properties = { a: schema(1), ...someOf({ metadata, kind: () => ({ type: 'string' }) }, 3) };
    const root = { type: 'object', properties, ...(chance(4) && restrictionsOf({ type: 'object', properties }, 0)) };
    if (!chance(5)) damage(root);
    return root;
  }

  return { chance, schema, rootSchema, valueFor, changed, misspelt };
}
