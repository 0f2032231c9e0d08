// `matches`, and Kubernetes' regex library. Patterns have Go's syntax (RE2), and run in linear time.
import {
  compileGoRegExp,
  costOfCompiling,
  costOfSearch,
  type GoRegExp,
  GoRegExpError,
} from '../../core/formats/go-regexp.js';
import { charge, currentContext, giveUp } from '../context.js';
import { define, type Overload, withOptional } from './overload.js';

export const REGULAR_EXPRESSIONS: Overload[] = [
  ...['matches', '.matches'].map((name) =>
    define(`${name}(string, string): bool`, (text: string, source: string) => {
      const pattern = compile(source);
      charge(costOfSearch(pattern, text.length));
      return pattern.test(text);
    }),
  ),
  define('.find(string, string): string', (text: string, source: string) => findAll(text, source, 1n)[0] ?? ''),
  ...withOptional('.findAll(string, string, int): list<string>', findAll),
];

/** A pattern that another object's check has compiled costs the same as a new one, so that no verdict depends on that. */
function compile(source: string): GoRegExp {
  const { patterns } = currentContext();
  if (patterns.has(source)) return patterns.get(source)!;
  charge(100 + costOfCompiling(source));
  try {
    patterns.set(source, compileGoRegExp(source));
    return patterns.get(source)!;
  } catch (error) {
    if (!(error instanceof GoRegExpError)) throw error;
    if (!error.isCertain) giveUp(`a regular expression is ${error.message}`);
    throw new Error(`a regular expression is not valid: ${error.message}`, { cause: error });
  }
}

/** As in Go, an empty match does not count right after another match. */
function findAll(text: string, source: string, limit: bigint = -1n): string[] {
  const pattern = compile(source);
  const matcher = pattern.matcher(text);
  const found: string[] = [];
  for (let end = -1; found.length !== Number(limit); end = matcher.end()) {
    // A search may read all the rest of the text before it settles on a short match.
    charge(costOfSearch(pattern, text.length - Math.max(end, 0)));
    if (!matcher.find()) break;
    if (matcher.end() !== end) found.push(matcher.group()!);
  }
  return found;
}
