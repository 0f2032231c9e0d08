// Parses CEL with the library, whose grammar lacks the optional syntax: `a.?b`, `a[?b]`, `[?a]` and `{?a: b}`. The text is
// therefore split into tokens first, and each of those forms is respelled with a name that no rule can contain.
import { parse } from '@bufbuild/cel';

import { messageOf } from '../../core/errors.js';
import { Recent } from '../../core/recent.js';
import { shortened } from '../../core/text.js';
import type { Expr } from './expr.js';
import { CelCompileError } from './fault.js';

/** The server has about the same limit on length. The one on nesting keeps the library's parser inside the call stack. */
const [MAX_LENGTH, MAX_BRACKETS] = [100_000, 100];

const ESCAPE = String.raw`\\(?:[abfnrtv"'\\?\x60]|[0-3][0-7]{2}|[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})`;
const quoted = (quote: string): string =>
  String.raw`[rR](?:${quote}{3}[^]*?${quote}{3}|${quote}[^${quote}\n\r]*${quote})|` +
  String.raw`${quote}{3}(?:${ESCAPE}|[^\\])*?${quote}{3}|${quote}(?:${ESCAPE}|[^${quote}\\\n\r])*${quote}`;
const TOKEN = new RegExp(
  [
    String.raw`(?<space>(?:[\t\n\f\r ]|//[^\n]*)+)`,
    `[bB]?(?:${quoted('"')}|${quoted("'")})`,
    String.raw`0x[\da-fA-F]+[uU]?|\d*\.\d+(?:[eE][+-]?\d+)?|\d+(?:[eE][+-]?\d+|[uU])?`,
    String.raw`(?<name>[A-Za-z_]\w*)`,
    String.raw`[=!<>]=|&&|\|\||[-+*/%!<>?:.,()[\]{}]`,
  ].join('|'),
  'gy',
);

/** The library's grammar takes `trueCount` for `true` and a stray word. A leading `_` is kept free for respelled names. */
const NEEDS_RESPELLING = /^(?:_|true\w|false\w)/;

/** The name of the condition that stands for the `?` in `[?a]`, which is respelled as `[@optional ? 0 : a]`. */
export const OPTIONAL_MARK = '@optional';

/** Undoes the respelling of a name in the tree. The field of `a.?b` comes back as `?b`. */
export function nameOf(spelled: string): string {
  return spelled.replace(/^(\.?)_([01]?)/, (_, dot: string, mark: string) => dot + (['?', '@'][parseInt(mark)] ?? ''));
}

const [templates, expressions] = [new Recent<Expr>(), new Recent<Expr>()];

/** Parses CEL that keelson wrote itself, in which names may start with `@`. */
export function parseTemplate(template: string): Expr {
  return templates.get(template) ?? templates.keep(template, parse(template.replaceAll('@', '_1')).expr, 0);
}

/** The tree may be shared with other callers, and must not be changed. */
export function parseExpression(source: string): Expr {
  return expressions.get(source) ?? expressions.keep(source, parseAnew(source), source.length);
}

function parseAnew(source: string): Expr {
  if (source.length > MAX_LENGTH) throw new CelCompileError(`it is over the limit of ${MAX_LENGTH} characters`, false);
  const tokens = respell(source);
  if (tokens.length === 0) throw new CelCompileError('it is empty');
  try {
    return parse(tokens.map(({ text }) => text).join('')).expr;
  } catch (error) {
    // A long chain of `?:` nests without brackets.
    if (error instanceof RangeError && /stack/.test(error.message)) throw tooDeep();
    let offset = (error as { location?: { start: { offset: number } } }).location?.start.offset;
    if (offset === undefined) throw new CelCompileError(messageOf(error));
    const token = tokens.find(({ text }) => (offset! -= text.length) < 0);
    throw syntaxError(token ? 'there is a syntax error in or after' : 'it ends too early', source, token?.start);
  }
}

export function tooDeep(): CelCompileError {
  return new CelCompileError("it nests deeper than keelson's limit", false);
}

function respell(source: string): { text: string; start: number }[] {
  const tokens: { text: string; start: number }[] = [];
  const open: number[] = [];
  let [previous, end] = ['', 0];
  for (const { 0: token, index: start, groups } of source.matchAll(TOKEN)) {
    end = start + token.length;
    let text = token;
    if (groups?.['space']) {
      // The library's grammar refuses `f( )`, and a comment on the last line.
      if (!['', '(', '.?'].includes(previous)) tokens.push({ text: ' ', start });
      continue;
    }
    if (groups?.['name']) text = previous !== '.?' && NEEDS_RESPELLING.test(token) ? `_${token}` : token;
    else if (previous === '.?') throw syntaxError('a field must follow ".?" at', source, start);
    else if (token === '?' && previous === '.') text = '_0';
    else if (token === '?' && ['[', '{', ','].includes(previous)) text = '_1optional?0:';
    else if (/^[([{]/.test(token) && open.push(start) > MAX_BRACKETS) throw tooDeep();
    else if (/^[)\]}]/.test(token) && source[open.pop() ?? -1] !== '([{'[')]}'.indexOf(token)])
      throw syntaxError('no bracket of this kind is open at', source, start);
    tokens.push({ text, start });
    previous = text === '_0' ? '.?' : token;
  }
  if (end < source.length) {
    const isString = /["']/.test(source[end]!);
    throw syntaxError(
      isString ? 'a string has no end, or a bad escape, at' : 'there is a syntax error at',
      source,
      end,
    );
  }
  if (previous === '.?') throw syntaxError('it ends too early', source);
  if (open.length > 0) throw syntaxError('a bracket is not closed at', source, open.at(-1));
  return tokens;
}

function syntaxError(problem: string, source: string, start?: number): CelCompileError {
  if (start === undefined) return new CelCompileError(problem);
  return new CelCompileError(`${problem} \`${shortened(source.slice(start), 30).replace(/\s+/g, ' ').trim()}\``);
}
