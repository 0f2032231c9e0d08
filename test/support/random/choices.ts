import { inFlow, quoted } from './render.js';

const WORDS = ['x', 'y', 'web', 'a b', '"1"', "'true'", '"x"', '$(V)', 'p$(V)$$', 'on', '"null"', 'é'];
const AWKWARD = [
  ...'1 2 1.0 1.50 0755 0x1F 1e3 1000000 1_0 true False yes ~ null 12:30 2001-01-01 2001-01-01T10:00:00.50Z 9007199254740993'.split(
    ' ',
  ),
  '',
  '""',
  '"a\\tb"',
  '"a\\Nb"',
  '"<&>"',
  '"a: b"',
  '"[a]"',
  "'it''s'",
  '!!str 5',
  '"😀"',
  `${'long words '.repeat(9)}end`,
  '|\none\ntwo',
  '|-\none',
  '>\none\ntwo\n\nthree',
  '>\np\n  q\nr',
  '>-\np\n  q',
];

/** The ways to choose. `random` gives whole numbers below its argument. Scalars are chosen as YAML text. */
export function choicesFrom(random) {
  const pick = (list) => list[random(list.length)];
  const chance = (oneIn) => random(oneIn) === 0;
  const maybe = (make, oneIn = 2) => (chance(oneIn) ? make() : undefined);
  const some = (make, most = 2) => Array.from({ length: 1 + random(most) }, make);
  const word = () => pick(WORDS);
  const scalar = () => pick(chance(2) ? WORDS : AWKWARD);
  const key = () => pick(chance(100) ? ['80', '"80"', '"80"', '"true"'] : ['k', 'l', 'm']);
  /** A mapping. A key that is spelled in two ways is kept once. */
  const pairs = (make) =>
    Object.fromEntries(new Map(some(key).map((each) => [each.replaceAll('"', ''), [each, make()]])).values());
  const text = () => quoted(pick(['x', '1', 'true', 'yes', 'a b', '', 'a: b', 'a\nb']));
  /** As `maybe`, but now and then the value is an empty collection, or is written in flow style. */
  const maybeEmpty = (empty, make, oneIn = 2) =>
    maybe(() => (chance(8) ? empty : chance(5) ? inFlow(make()) : make()), oneIn);
  return { pick, chance, maybe, maybeEmpty, some, word, scalar, pairs, text };
}
