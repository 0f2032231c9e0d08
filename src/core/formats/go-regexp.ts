// Go's `regexp`, whose syntax is RE2's. A search takes time in proportion to the text's length times the pattern's compiled
// size. This file loads a large library: reach it through `import()`.
import { RE2JS } from 're2js';

import { KeelsonError, messageOf } from '../errors.js';
import { Recent } from '../recent.js';

export type GoRegExp = RE2JS;

/** The limit on what `costOfCompiling` gives. A count such as `{1,253}` makes a short pattern a large one. */
const MAX_COMPILING_COST = 1_000_000;

/** What it costs to compile one character or class, a Unicode class such as `\pL`, and a range beyond ASCII in any case. */
const [PART_COST, CLASS_COST, FOLDING_COST] = [10, 1000, 10_000];

/** RE2 refuses nested counts whose product is greater, before it expands them. */
const MAX_REPEATS = 1000;

const TOKEN = new RegExp(
  [
    String.raw`\\Q.*?(?:\\E|$)|\\[pPx]\{[\w^]*\}|\\.`,
    String.raw`\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]?`,
    String.raw`\(\?P?<\w+>|\{\d+(?:,\d*)?\}|.`,
  ].join('|'),
  'gs',
);

/** A pattern that keelson cannot compile. The message holds no part of the pattern. */
export class GoRegExpError extends KeelsonError {
  /** Whether Go refuses the pattern too. It is false if the pattern is only beyond keelson's limit. */
  readonly isCertain: boolean;
  /** The message, with the part of the pattern that is wrong. */
  readonly detail: string;

  constructor(detail: string, isCertain: boolean) {
    super(detail.split(': `')[0]!);
    this.isCertain = isCertain;
    this.detail = detail;
  }
}

const compiled = new Recent<GoRegExp>();

/** Throws a `GoRegExpError`. The groups of the result have no names. */
export function compileGoRegExp(source: string): GoRegExp {
  const known = compiled.get(source);
  if (known !== undefined) return known;
  if (costOfCompiling(source) > MAX_COMPILING_COST) throw new GoRegExpError("larger than keelson's limit", false);
  try {
    // Go lets two groups have one name, and re2js does not.
    const pattern = RE2JS.compile(source.replace(TOKEN, (token) => (token.startsWith('(') ? '(' : token)));
    return compiled.keep(source, pattern, source.length + pattern.programSize());
  } catch (error) {
    throw new GoRegExpError(messageOf(error).replace('error parsing regexp: ', ''), true);
  }
}

/** The work of compiling a pattern, in the units of CEL's costs. */
export function costOfCompiling(source: string): number {
  if (source.length * PART_COST > MAX_COMPILING_COST) return source.length * PART_COST;
  const count = (part: RegExp): number => source.match(part)?.length ?? 0;
  const foldedRanges = /\(\?[a-zA-Z]{0,4}i/.test(source) ? count(/-(?:\\x\{|[\u0100-\uffff])/g) : 0;
  const size = Math.min(expandedSizeOf(source), source.length * MAX_REPEATS);
  return source.length + PART_COST * size + CLASS_COST * count(/\\p/gi) + FOLDING_COST * foldedRanges;
}

/** The most work that a search of a text of this length takes, in the units of CEL's costs. */
export function costOfSearch(pattern: GoRegExp, length: number): number {
  return Math.ceil((length + 1) / 10) * Math.ceil(Math.max(pattern.pattern().length, pattern.programSize()) / 4);
}

/** How many parts a pattern has once each count has copied what it repeats. */
function expandedSizeOf(source: string): number {
  const groupStarts: number[] = [];
  let [size, lastStart] = [0, 0];
  for (const [token] of source.matchAll(TOKEN)) {
    if (/^\{\d/.test(token)) {
      const repeats = Math.min(Math.max(1, ...token.match(/\d+/g)!.map(Number)), MAX_REPEATS);
      size = Math.min(lastStart + (size - lastStart) * repeats, Number.MAX_SAFE_INTEGER);
      continue;
    }
    if (token.startsWith('(')) groupStarts.push(size);
    lastStart = token === ')' ? (groupStarts.pop() ?? 0) : size;
    size += token.startsWith('\\Q') ? token.length : 1;
  }
  return size;
}
