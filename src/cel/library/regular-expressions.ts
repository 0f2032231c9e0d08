// `matches`, and Kubernetes' regex library. Patterns have Go's syntax (RE2), and run in linear time.
import { RE2JS } from 're2js';

import { messageOf } from '../../core/errors.js';
import { charge, currentContext, giveUp } from '../context.js';
import { Recent } from '../recent.js';
import { define, type Overload, withOptional } from './overload.js';

/** A count such as `{1,253}` copies what it repeats, so a pattern's length times its counts bounds its compiled size. */
const MAX_EXPANDED_LENGTH = 1_000_000;

/** RE2 refuses nested counts whose product is greater. */
const MAX_REPEATS = 1000;

/** What it costs to compile a Unicode class such as `\pL`, and to fold the case of a range beyond ASCII. */
const [CLASS_COST, FOLDING_COST] = [1000, 10_000];

const compiled = new Recent<RE2JS>();

export const REGULAR_EXPRESSIONS: Overload[] = [
  ...['matches', '.matches'].map((name) =>
    define(`${name}(string, string): bool`, (text: string, source: string) => {
      const pattern = compile(source);
      chargeScan(pattern, text.length);
      return pattern.test(text);
    }),
  ),
  define('.find(string, string): string', (text: string, source: string) => findAll(text, source, 1n)[0] ?? ''),
  ...withOptional('.findAll(string, string, int): list<string>', findAll),
];

/** A pattern that another object's check has compiled costs the same as a new one, so that no verdict depends on that. */
function compile(source: string): RE2JS {
  const { patterns } = currentContext();
  const paidFor = patterns.get(source);
  if (paidFor !== undefined) return paidFor;
  const count = (part: RegExp): number => source.match(part)?.length ?? 0;
  const foldedRanges = /\(\?[a-zA-Z]{0,4}i/.test(source) ? count(/-(?:\\x\{|[\u0100-\uffff])/g) : 0;
  charge(100 + source.length + CLASS_COST * count(/\\p/gi) + FOLDING_COST * foldedRanges);
  const pattern = compiled.get(source) ?? compileAnew(source);
  charge(5 * pattern.programSize());
  patterns.set(source, pattern);
  return compiled.keep(source, pattern, source.length + pattern.programSize());
}

function compileAnew(source: string): RE2JS {
  const counts = Array.from(source.matchAll(/(\d+),?\}/g), ([, count]) => Math.max(Number(count), 1));
  const repeats = counts.reduce((product, count) => Math.min(product * count, MAX_REPEATS), 1);
  if (source.length * repeats > MAX_EXPANDED_LENGTH) giveUp("a regular expression is larger than keelson's limit");
  try {
    return RE2JS.compile(source);
  } catch (error) {
    const problem = messageOf(error).replace('error parsing regexp: ', '').split(': `')[0];
    throw new Error(`a regular expression is not valid: ${problem}`, { cause: error });
  }
}

function chargeScan(pattern: RE2JS, length: number): void {
  charge(Math.ceil((length + 1) / 10) * Math.ceil(Math.max(pattern.pattern().length, pattern.programSize()) / 4));
}

/** As in Go, an empty match does not count right after another match. */
function findAll(text: string, source: string, limit: bigint = -1n): string[] {
  const pattern = compile(source);
  const matcher = pattern.matcher(text);
  const found: string[] = [];
  for (let end = -1; found.length !== Number(limit); end = matcher.end()) {
    // A search may read all the rest of the text before it settles on a short match.
    chargeScan(pattern, text.length - Math.max(end, 0));
    if (!matcher.find()) break;
    if (matcher.end() !== end) found.push(matcher.group()!);
  }
  return found;
}
