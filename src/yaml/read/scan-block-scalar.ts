import { type ScalarNode, scalarNode } from '../nodes.js';
import { type Cursor, END, isBlank, isSeparator, NEWLINE, pastSpaces, TAB, TAB_INDENTS } from './cursor.js';
import { LiteralBlock } from './literal-block.js';

// oxlint-disable-next-line no-control-regex -- NUL marks the end of the text
const HEADER = /[|>](?:([+-])([1-9])?|([1-9])([+-])?)?[ \t]*(?:#[^\n\0]*)?(?=[\n\0])/y;

/** Reads a `|` or `>` scalar, and leaves the cursor within the indentation of the line after it. */
export function scanBlockScalar(cursor: Cursor, parentIndent: number): ScalarNode {
  const { pos, lineStart, source } = cursor;
  const common = scanCommonLiteral(cursor, parentIndent);
  if (common !== undefined) return common;
  cursor.pos = pos;
  cursor.lineStart = lineStart;
  return scalarNode(scanLines(cursor, parentIndent), cursor.text[pos] === '|' ? 'literal' : 'folded', source, pos);
}

/**
 * A fast path that finds the end of a `|` or `|-` block with one search. It returns `undefined` for any other header,
 * for unusual characters, and if a line ends in a space.
 */
function scanCommonLiteral(cursor: Cursor, parentIndent: number): ScalarNode | undefined {
  const { text, pos } = cursor;
  const strips = text.startsWith('|-\n', pos);
  if (!cursor.isOrdinary || !(strips || text.startsWith('|\n', pos))) return undefined;
  const start = pos + (strips ? 3 : 2);
  const indent = pastSpaces(text, start) - start;
  if (indent <= Math.max(parentIndent, 0) || isSeparator(text.charCodeAt(start + indent))) return undefined;

  const lastBreak = (cursor.blockEnds[indent] ??= new RegExp(
    `\\n(?:(?<= \\n)|(?<!\\n\\n)(?!\\n* {${indent}}[^\\n\\0]))`,
    'g',
  ));
  lastBreak.lastIndex = start;
  if (!lastBreak.test(text) || text[lastBreak.lastIndex - 2] === ' ') return undefined;
  const end = (cursor.pos = cursor.lineStart = lastBreak.lastIndex);
  passEmptyLines(cursor, indent);
  if (cursor.column() === indent) return undefined;
  cursor.lineHead = cursor.pos;
  return new LiteralBlock(text.slice(start, strips ? end - 1 : end), indent, cursor.source, pos);
}

function scanLines(cursor: Cursor, parentIndent: number): string {
  const { text } = cursor;
  const header = cursor.take(HEADER) ?? cursor.fail('the text of a "|" or ">" block must start on the next line');
  const folds = header[0].startsWith('>');
  const chomping = header[1] ?? header[4];
  const explicitIndent = header[2] ?? header[3];
  if (cursor.peek() === NEWLINE) cursor.takeBreak();

  const indent =
    explicitIndent === undefined
      ? Math.max(detectIndent(cursor), parentIndent + 1, 1)
      : Math.max(parentIndent, 0) + Number(explicitIndent);

  let content = '';
  let lastBreak = '';
  let lastWasIndented = false;
  let emptyLines = passEmptyLines(cursor, indent);
  while (cursor.column() === indent && cursor.peek() !== END) {
    const isIndented = isBlank(cursor.peek());
    const joins = folds && lastBreak === '\n' && !lastWasIndented && !isIndented;
    const end = cursor.lineEnd(cursor.pos);
    content += (joins ? emptyLines || ' ' : lastBreak + emptyLines) + text.slice(cursor.pos, end);
    cursor.pos = end;
    lastBreak = cursor.peek() === NEWLINE ? cursor.takeBreak() : '';
    lastWasIndented = isIndented;
    emptyLines = passEmptyLines(cursor, indent);
  }
  cursor.lineHead = cursor.pos;
  if (chomping === '-') return content;
  return content + lastBreak + (chomping === '+' ? emptyLines : '');
}

/**
 * A block's indentation: the most leading spaces on any line up to its first line of text. The cursor does not move.
 */
function detectIndent(cursor: Cursor): number {
  const { text } = cursor;
  let widest = 0;
  for (let start = cursor.pos, pos = start; ; start = ++pos) {
    pos = pastSpaces(text, pos);
    widest = Math.max(widest, pos - start);
    if (text.charCodeAt(pos) === TAB) cursor.fail(TAB_INDENTS, pos);
    if (text.charCodeAt(pos) !== NEWLINE) return widest;
  }
}

/** Skips empty lines, and then up to `indent` spaces. Returns the line breaks that it skipped. */
function passEmptyLines(cursor: Cursor, indent: number): string {
  const { text } = cursor;
  let breaks = '';
  for (;;) {
    const margin = cursor.lineStart + indent;
    const pos = Math.max(Math.min(pastSpaces(text, cursor.pos), margin), cursor.pos);
    cursor.pos = pos;
    const code = text.charCodeAt(pos);
    if (code === TAB && pos < margin) cursor.fail(TAB_INDENTS);
    if (code !== NEWLINE) return breaks;
    breaks += cursor.takeBreak();
  }
}
