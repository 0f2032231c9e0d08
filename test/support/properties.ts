import fc from 'fast-check';

/**
 * Options for fast-check, with a fixed seed. KEELSON_TEST_SCALE multiplies the runs, and KEELSON_TEST_SEED changes the
 * seed.
 */
export function seeded(runs) {
  return {
    seed: Number(process.env.KEELSON_TEST_SEED ?? 1),
    numRuns: runs * Number(process.env.KEELSON_TEST_SCALE ?? 1),
  };
}

const FRAGMENTS = [
  ...Array.from(' \n\t\r:#-?,[]{}&*!|>\'"%@`\\~.=+_0189aeExyN\0\x7f\xa0é日\u2028\ufeff😀'),
  ...'  |: | #|- |---|...|\n\n|yes|off|null|true|1e3|0x1F|0o7|.inf|12:30|2001-01-01|T10:00:00Z|__proto__'.split('|'),
  'word ',
  'some words that make a line long enough to fold ',
];

/** Text made of the pieces that YAML treats specially. */
export const awkwardText = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 9 }).map((pieces) => pieces.join(''));

const scalar = fc.oneof(
  fc.constantFrom(null, true, false),
  fc.integer(),
  fc.bigInt(2n ** 53n, 2n ** 64n - 1n),
  fc.bigInt(-(2n ** 63n), -(2n ** 53n)),
  fc.double({ noNaN: true, min: -1e15, max: 1e15 }).map((number) => number + 0),
  fc.constantFrom(1e21, -1e300),
);

/** JSON data in the form that keelson reads it, with strings from `text`. */
export function jsonData(text = awkwardText, keys = text) {
  return fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, text, text, scalar, tie('list'), tie('mapping')),
    list: fc.array(tie('value'), { maxLength: 4 }),
    mapping: fc.array(fc.tuple(keys, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
  }));
}
