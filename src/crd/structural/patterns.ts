// Rewrites a JavaScript regular expression in Go's syntax (RE2), so that it matches the same texts.
import { type Loss, lostCheck } from '../problems.js';

/** RE2's limit on a count, and on the product of nested counts. */
const MAX_REPEATS = 1000;

const ESCAPE = String.raw`\\(?:[pPu]\{[^}]*\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|0\d|.)`;
const TOKEN = new RegExp(
  String.raw`${ESCAPE}|\[(?:\\.|[^\]\\])*\]|\(\?(?:<?[=!]|<[^>]*>|[^:]*:)|\{\d+(?:,\d*)?\}|.`,
  'gsu',
);
const CLASS_TOKEN = new RegExp(`${ESCAPE}|.`, 'gsu');

/** JavaScript's `\s`. Go's has only ASCII, and no vertical tab. */
const SPACES = String.raw`\s\v\p{Z}\x{FEFF}`;

const OUTSIDE_CLASS = new Map([
  ['.', String.raw`[^\n\r\p{Zl}\p{Zp}]`],
  ['\\s', `[${SPACES}]`],
  ['\\S', `[^${SPACES}]`],
  ['[]', String.raw`[^\s\S]`],
  ['[^]', String.raw`[\s\S]`],
  ...['{', '}', ']'].map((sign) => [sign, `\\${sign}`] as const),
  ...['\\b', '\\B', '(?:'].map((same) => [same, same] as const),
]);

const INSIDE_CLASS = new Map([
  ['\\s', SPACES],
  ['\\b', '\\x08'],
  ['\\-', '\\-'],
  ['[', '\\['],
  ['^', '\\^'],
]);

/** Its message names the feature that Go lacks. */
class Unsupported extends Error {}

export function goPatternOf(source: string): string | Loss {
  try {
    const tokens = source.match(TOKEN) ?? [];
    checkCounts(tokens);
    return tokens.map(rewrite).join('');
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    return lostCheck(
      `${error.message} in the pattern /${source}/`,
      'write the pattern without it, or add a CEL rule in "rules"',
    );
  }
}

/** Runs a pattern that `goPatternOf` has written. Such a pattern differs from JavaScript's only in how it names a character. */
export function matchesGoPattern(pattern: string, text: string): boolean {
  return new RegExp(
    pattern.replace(/\\x\{|\\./gs, (escape) => (escape === '\\x{' ? '\\u{' : escape)),
    'u',
  ).test(text);
}

/** JSON Schema has no place for flags. `u` changes nothing, since Go always reads whole characters. */
export function lossesOfFlags({ source, flags }: { source: string; flags: string }): Loss[] {
  const lost = flags.replace(/[dgu]/g, '');
  if (lost !== '')
    return [lostCheck(`the flag ${lost} of /${source}/${flags}`, 'write the pattern without it, as in [a-zA-Z]')];
  const needsUnicode =
    !flags.includes('u') && source.match(new RegExp(ESCAPE, 'gs'))?.some((each) => /^\\[pPu]\{/.test(each));
  return needsUnicode
    ? [lostCheck(`/${source}/, whose \\p or \\u{ is plain text to JavaScript`, 'add the flag u')]
    : [];
}

function rewrite(token: string): string {
  const known = OUTSIDE_CLASS.get(token);
  if (known !== undefined) return known;
  if (/^\(\?<?[=!]/.test(token)) throw new Unsupported(token[2] === '<' ? 'a lookbehind' : 'a lookahead');
  if (token.startsWith('(?<')) return '(';
  if (token.startsWith('(?')) throw new Unsupported('a group with flags');
  if (token.startsWith('{')) return token.replace(/\d+/g, (count) => String(Number(count)));
  if (token.startsWith('[')) return rewriteClass(token);
  return token.startsWith('\\') ? rewriteEscape(token) : token;
}

function rewriteClass(token: string): string {
  const opening = token.startsWith('[^') ? '[^' : '[';
  const parts: string[] = token.slice(opening.length, -1).match(CLASS_TOKEN) ?? [];
  if (parts.includes('\\S')) {
    if (parts.includes('\\s')) return `${opening}\\s\\S]`;
    throw new Unsupported('\\S inside brackets');
  }
  const isSet = (part = ''): boolean => /^\\[dwsp]/i.test(part);
  const rewritten = parts.map((part, index) => {
    // Beside a set such as \w, a dash is itself, and makes no range.
    if (part === '-' && (isSet(parts[index - 1]) || isSet(parts[index + 1]))) return '\\-';
    return INSIDE_CLASS.get(part) ?? (part.startsWith('\\') ? rewriteEscape(part) : part);
  });
  return `${opening}${rewritten.join('')}]`;
}

function rewriteEscape(escape: string): string {
  const rest = escape.slice(1);
  if (/^(?:[dDwWtnrfv^$\\.*+?()[\]{}|/]|x..|[pP]\{(?!Cn)[CLMNPSZ][a-z]?\})$/.test(rest)) return escape;
  if (rest === '0') return '\\x00';
  if (/^[1-9k]/.test(rest)) throw new Unsupported('a backreference');
  const code = /^u\{?([\da-f]+)\}?$/i.exec(rest)?.[1];
  if (code !== undefined && !/^d[89a-f]..$/i.test(code)) return `\\x{${code}}`;
  if (/^[a-z\d]/i.test(rest)) throw new Unsupported(escape);
  return rest;
}

function checkCounts(tokens: readonly string[]): void {
  // For each open group, the greatest product of counts inside it so far.
  const greatest = [1];
  let last = 1;
  for (const token of tokens) {
    if (token.startsWith('(')) greatest.push(1);
    if (/^\{\d/.test(token)) last *= Math.max(1, ...token.match(/\d+/g)!.map(Number));
    else last = token === ')' ? (greatest.pop() ?? 1) : 1;
    if (last > MAX_REPEATS) throw new Unsupported(`more than ${MAX_REPEATS} repeats`);
    greatest.push(Math.max(greatest.pop() ?? 1, last));
  }
}
