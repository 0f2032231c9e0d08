// A schema with a field of every type, and a value for it. Sizes are bounded, or the server would refuse rules for their cost.
const text = (more = {}) => ({ type: 'string', maxLength: 60, ...more });
const int = { type: 'integer' };
const listOf = (items, more = {}) => ({ type: 'array', maxItems: 10, items, ...more });
const mapOf = (additionalProperties) => ({ type: 'object', maxProperties: 10, additionalProperties });
const objectOf = (properties, more = {}) => ({ type: 'object', properties, ...more });
const setOf = (items) => listOf(items, { 'x-kubernetes-list-type': 'set' });
const ports = listOf(objectOf({ name: text(), port: int }, { required: ['name'] }), {
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['name'],
});
const port = (name: string, number: number) => ({ name, port: number });
const embedded = { 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true };

const FIELDS = {
  int: [int, 3],
  big: [int, 9_007_199_254_740_993n],
  whole: [{ type: 'number' }, 2],
  half: [{ type: 'number' }, 0.5],
  yes: [{ type: 'boolean' }, true],
  text: [text(), 'héllo 😀 wörld'],
  empty: [text(), ''],
  absent: [text(), undefined],
  nothing: [text({ nullable: true }), null],
  time: [text({ format: 'date-time' }), '2024-03-31T02:30:15.25+02:00'],
  lowerTime: [text({ format: 'date-time' }), '2024-03-31t02:30:15z'],
  date: [text({ format: 'date' }), '2024-02-29'],
  span: [text({ format: 'duration' }), '1h30m0.5s'],
  days: [text({ format: 'duration' }), '2 days 3hr'],
  data: [text({ format: 'byte' }), 'aGk='],
  slashed: [text({ format: 'byte' }), '+/+/'],
  uuid: [text({ format: 'uuid' }), '123e4567-e89b-12d3-a456-426614174000'],
  count: [{ 'x-kubernetes-int-or-string': true, maxLength: 10 }, 5],
  share: [{ 'x-kubernetes-int-or-string': true, maxLength: 10 }, '50%'],
  ints: [listOf(int), [3, 1, 2]],
  none: [listOf(int), []],
  doubles: [listOf({ type: 'number' }), [1, 2.5]],
  words: [listOf(text()), ['b', 'a', 'c']],
  holes: [listOf(text({ nullable: true })), ['a', null]],
  spans: [listOf(text({ format: 'duration' })), ['1m', '30s']],
  set: [setOf(text()), ['a', 'b']],
  intSet: [setOf(int), [1, 2]],
  ports: [
    listOf(ports),
    [
      [port('a', 1), port('b', 2)],
      [port('b', 2), port('a', 1)],
      [port('c', 3), port('a', 9)],
    ],
  ],
  labels: [mapOf(text({ nullable: true })), { app: 'web', 'a.b/c-d': 'x', if: 'y', unset: null }],
  sizes: [mapOf(int), { a: 1, b: 2 }],
  inner: [objectOf({ name: text(), deep: objectOf({ n: int }), other: objectOf({ n: int }) }), { deep: { n: 1 } }],
  twins: [
    listOf(objectOf({ n: int, note: text({ nullable: true }) }, { 'x-kubernetes-preserve-unknown-fields': true })),
    [{ n: 1, extra: [1] }, { n: 1, extra: [1] }, { n: 1, extra: [2] }, { n: 1 }, { n: 1, note: null }],
  ],
  free: [{ 'x-kubernetes-preserve-unknown-fields': true }, { a: 1 }],
  open: [{ type: 'object', 'x-kubernetes-preserve-unknown-fields': true }, { a: 1 }],
  pod: [
    { type: 'object', ...embedded },
    { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p', labels: { a: 'b' } } },
  ],
  'x-y': [int, 1],
  'a.b/c': [int, 2],
  a__b: [int, 3],
  namespace: [int, 4],
  in: [int, 5],
  _under: [int, 6],
  trueish: [int, 7],
  constructor: [int, undefined],
};

const column = (index: number) =>
  Object.fromEntries(
    Object.entries(FIELDS).flatMap(([name, row]) => (row[index] === undefined ? [] : [[name, row[index]]])),
  );

export const SCHEMA = objectOf(column(0));
export const SELF = column(1);
