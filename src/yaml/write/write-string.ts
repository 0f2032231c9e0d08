import type { LineStyle, WrittenStyle } from './choose-style.js';

/** go-yaml folds a line at the first space after this column. */
const WIDTH = 80;

const NEEDS_ESCAPE = /[^ !#-[\]-~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu;
const SHORT_ESCAPES = new Map(
  Object.entries({
    '\0': '0',
    '\x07': 'a',
    '\b': 'b',
    '\t': 't',
    '\n': 'n',
    '\v': 'v',
    '\f': 'f',
    '\r': 'r',
    '\x1b': 'e',
    '"': '"',
    '\\': '\\',
    '\x85': 'N',
    '\xa0': '_',
    '\u2028': 'L',
    '\u2029': 'P',
  }),
);

/**
 * Writes a string that starts at `column`, with any further lines indented by `margin`. To prevent folding, as for a
 * key, pass a column of `-Infinity`.
 */
export function writeString(text: string, style: WrittenStyle | LineStyle, column: number, margin: string): string {
  switch (style) {
    case 'plain':
      return fold(text, column, margin, false);
    case 'single':
      return `'${writeSingleQuoted(text.replaceAll("'", "''"), column + 1, margin)}'`;
    case 'double':
      // go-yaml escapes every character of a string that starts with a byte order mark, since it always tests the
      // first.
      return `"${fold(text.replace(text.startsWith('\ufeff') ? /./gsu : NEEDS_ESCAPE, escape), column + 1, margin, true)}"`;
    case 'double by line':
      return `"${text
        .split(/(?<=\n)/)
        .map(escapeLine)
        .join(`\\\n${margin}`)}"`;
    default:
      return writeLiteral(text, margin);
  }
}

/** Whether a string that `writeString` wrote ends with a line break of its own. */
export function endsLine(text: string, style: WrittenStyle | LineStyle): boolean {
  return style === 'literal' && isBreak(text.at(-1));
}

/** A space at the start of a continued line would be taken for indentation. */
function escapeLine(line: string): string {
  return line.replace(NEEDS_ESCAPE, escape).replace(/^ /, '\\ ');
}

function escape(char: string): string {
  const short = SHORT_ESCAPES.get(char);
  if (short !== undefined) return `\\${short}`;
  const code = char.codePointAt(0)!;
  const [prefix, digits] = code <= 0xff ? ['x', 2] : code <= 0xffff ? ['u', 4] : ['U', 8];
  return `\\${prefix}${code.toString(16).toUpperCase().padStart(digits, '0')}`;
}

/**
 * Folds text at the first space past the width, but never at its first or last character. A run of several spaces is
 * folded only inside double quotes, where a backslash can protect the rest of the run.
 */
function fold(text: string, column: number, margin: string, canEscape: boolean): string {
  if (column + text.length <= WIDTH) return text;
  let folded = '';
  let lineStart = 0;
  let space = text.indexOf(' ', Math.max(WIDTH + 1 - column, 1));
  while (space >= 0 && space < text.length - 1) {
    const isInRun = text[space + 1] === ' ';
    if (text[space - 1] === ' ' || (isInRun && !canEscape)) {
      space = text.indexOf(' ', space + 1);
      continue;
    }
    const resumption = isInRun ? `${margin}\\` : margin;
    folded += `${text.slice(lineStart, space)}\n${resumption}`;
    lineStart = space + 1;
    space = text.indexOf(' ', lineStart + Math.max(WIDTH + 1 - resumption.length, 0));
  }
  return folded + text.slice(lineStart);
}

/** The only breaks that reach single quotes are U+2028 and U+2029, which are written as they are. */
function writeSingleQuoted(text: string, column: number, margin: string): string {
  const pieces = text.split(/([\u2028\u2029]+)/);
  const written = pieces.map((piece, index) => {
    if (index === 0) return fold(piece, column, margin, false);
    return index % 2 === 1 || piece === '' ? piece : margin + fold(piece, margin.length, margin, false);
  });
  return written.join('');
}

function writeLiteral(text: string, margin: string): string {
  const indentHint = text.startsWith(' ') || text.startsWith('\t') || isBreak(text[0]) ? '2' : '';
  const keepsEmptyLines = text.length === 1 || isBreak(text.at(-2));
  const chomping = isBreak(text.at(-1)) ? (keepsEmptyLines ? '+' : '') : '-';
  const lines = `\n${text}`;
  // Splitting is much faster than the regular expression, but is wrong for empty lines and for U+2028 and U+2029.
  const indented = /\n\n|[\u2028\u2029]/.test(lines)
    ? lines.replace(/[\n\u2028\u2029](?=[^\n\u2028\u2029])/g, `$&${margin}`)
    : lines.slice(0, -1).split('\n').join(`\n${margin}`) + lines.slice(-1);
  return `|${indentHint}${chomping}${indented}`;
}

function isBreak(char: string | undefined): boolean {
  return char === '\n' || char === '\u2028' || char === '\u2029';
}
