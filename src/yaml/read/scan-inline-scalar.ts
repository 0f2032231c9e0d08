import { type Cursor, HASH, isBlank, NEWLINE, pastSpaces, TAB, TAB_INDENTS } from './cursor.js';

// Each pattern matches one character, the first that may end a run of text. Searching with them is several times
// faster than a loop over characters, above all before the engine has optimised the loop.
/* oxlint-disable no-control-regex -- NUL marks the end of the text */
const BLOCK_PLAIN_STOP = /[\n\0]|:(?=[ \t\n\0])|[ \t](?=#)/g;
const FLOW_PLAIN_STOP = /[\n\0,?[\]{}]|:(?=[ \t\n\0])|[ \t](?=#)/g;
const SINGLE_QUOTED_STOP = /['\n\0]/g;
const DOUBLE_QUOTED_STOP = /["\\\n\0]/g;
/* oxlint-enable no-control-regex */

const HEX_ESCAPE = /x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})/y;
const LOW_SURROGATE_ESCAPE = /\\u([dD][c-fC-F][\da-fA-F]{2})/y;
const ESCAPES = new Map(
  Object.entries({
    '0': '\0',
    a: '\x07',
    b: '\b',
    t: '\t',
    '\t': '\t',
    n: '\n',
    v: '\v',
    f: '\f',
    r: '\r',
    e: '\x1b',
    ' ': ' ',
    '"': '"',
    "'": "'",
    '\\': '\\',
    N: '\x85',
    _: '\xa0',
    L: '\u2028',
    P: '\u2029',
  }),
);

/**
 * Reads an unquoted scalar, which in a block goes on over the lines that are indented past `parentIndent`.
 * If it ends with its line, the cursor is left at the next line's first token.
 */
export function scanPlain(cursor: Cursor, parentIndent: number, inFlow: boolean): string {
  const { text } = cursor;
  const stops = inFlow ? FLOW_PLAIN_STOP : BLOCK_PLAIN_STOP;
  let content = '';
  let joint = '';
  for (;;) {
    const start = cursor.pos;
    const stop = findStop(stops, text, start);
    if (stop === start) return content;
    content += joint + text.slice(start, trimBlanks(text, start, stop));
    cursor.pos = stop;
    if (text.charCodeAt(stop) !== NEWLINE) return content;

    joint = foldBreaks(cursor, cursor.json && inFlow ? 0 : parentIndent + 1);
    cursor.lineHead = cursor.pos;
    if (!inFlow && cursor.column() <= parentIndent) return content;
    if (cursor.peek() === HASH || cursor.atMarker('---') || cursor.atMarker('...')) return content;
  }
}

/** Reads a scalar in single or double quotes, from its opening quote to past its closing one. */
export function scanQuoted(cursor: Cursor, quote: '"' | "'"): string {
  const { text } = cursor;
  const stops = quote === '"' ? DOUBLE_QUOTED_STOP : SINGLE_QUOTED_STOP;
  const opening = cursor.pos++;
  let content = '';
  for (;;) {
    const start = cursor.pos;
    const stop = findStop(stops, text, start);
    const char = text[stop];
    content += text.slice(start, char === '\n' ? trimBlanks(text, start, stop) : stop);
    cursor.pos = char === '\n' || char === '\0' ? stop : stop + 1;

    if (char === quote) {
      if (quote === '"' || text[cursor.pos] !== "'") return content;
      content += "'";
      cursor.pos++;
    } else if (char === '\\' && cursor.peek() !== NEWLINE) {
      content += scanEscape(cursor);
    } else {
      if (char === '\n') content += foldBreaks(cursor, 0);
      else if (char === '\\') content += foldBreaks(cursor, 0).replace(' ', '');
      if (char === '\0' || cursor.atMarker('---') || cursor.atMarker('...')) {
        cursor.fail('this quote is never closed', opening);
      }
    }
  }
}

function scanEscape(cursor: Cursor): string {
  const backslash = cursor.pos - 1;
  const char = cursor.text.charAt(cursor.pos);
  const escaped = char === '/' && cursor.allowsJson(backslash) ? '/' : ESCAPES.get(char);
  if (escaped !== undefined) {
    cursor.pos++;
    return escaped;
  }

  const hex = cursor.take(HEX_ESCAPE) ?? cursor.fail('unknown escape; write a backslash as "\\\\"', backslash);
  const code = parseInt(hex[1] ?? hex[2] ?? hex[3]!, 16);
  if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return String.fromCodePoint(code);
  const low = code < 0xdc00 && cursor.allowsJson(backslash) ? cursor.take(LOW_SURROGATE_ESCAPE) : null;
  if (low === null) cursor.fail('this escape is not a Unicode character', backslash);
  return String.fromCharCode(code, parseInt(low[1]!, 16));
}

/**
 * Skips line breaks and indentation, and returns their folded form: a space for one break, or else all but the first.
 */
function foldBreaks(cursor: Cursor, tabFreeColumns: number): string {
  const { text } = cursor;
  const first = cursor.takeBreak();
  let rest = '';
  for (;;) {
    cursor.pos = pastSpaces(text, cursor.pos);
    const code = text.charCodeAt(cursor.pos);
    if (code === NEWLINE) {
      rest += cursor.takeBreak();
    } else if (code === TAB) {
      if (cursor.column() < tabFreeColumns) cursor.fail(TAB_INDENTS);
      cursor.pos++;
    } else {
      return first === '\n' ? rest || ' ' : first + rest;
    }
  }
}

function findStop(stops: RegExp, text: string, from: number): number {
  stops.lastIndex = from;
  stops.test(text);
  return stops.lastIndex - 1;
}

function trimBlanks(text: string, start: number, end: number): number {
  let trimmed = end;
  while (trimmed > start && isBlank(text.charCodeAt(trimmed - 1))) trimmed--;
  return trimmed;
}
