// A source line, and the carets that go under a finding's place in it.
import type { Finding } from '../../../check/finding.js';
import { visible } from '../columns.js';

/** How many columns of a long line are shown, and how many of those may come before the carets. */
const [WIDEST, WIDEST_LEAD] = [110, 50];
/** What takes two columns of a terminal: East Asian scripts, full-width forms, and emoji. */
const WIDE =
  /[\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}\p{Emoji_Presentation}]|\ufe0f/u;
const INVISIBLE = /^[\p{Mark}\p{Cf}]+$/u;

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const KEY = new RegExp(String.raw`^(?:(?:${QUOTED})(?=\s*:)|[^\s"'[{][^\s,]*?(?=:(?:\s|$)))`);
const SCALAR = new RegExp(String.raw`^(?:${QUOTED}|[^\s"'[\]{}|>#,](?:(?!\s#)[^,\]}])*(?<!\s))`);

export function excerptOf(line: string, { rule, source }: Finding): { text: string; carets: string } {
  const start = Math.min((source?.column ?? line.search(/\S|$/) + 1) - 1, line.length);
  const rest = line.slice(start, start + 4 * WIDEST);
  // With no column, the finding is about the whole line.
  const length = source?.column === undefined ? rest.trimEnd().length : markedLengthIn(rest, rule);
  const before = cellsOf(line.slice(Math.max(start - 4 * WIDEST, 0), start));
  const [marked, after] = [cellsOf(rest.slice(0, length)), cellsOf(rest.slice(length).trimEnd())];

  const fitsWhole = widthOf(before) + widthOf(marked) <= WIDEST;
  const lead = fitsWhole ? before : within(before.toReversed(), WIDEST_LEAD).toReversed();
  const tail = within([...marked, ...after], WIDEST - widthOf(lead));
  const isCutAtEnd = tail.length < marked.length + after.length || line.length > start + rest.length;
  const opening = lead.length < before.length ? '…' : '';
  const carets = '^'.repeat(Math.max(widthOf(tail.slice(0, marked.length)), 1));
  return {
    text: `${opening}${[...lead, ...tail].map(({ text }) => text).join('')}${isCutAtEnd ? '…' : ''}`,
    carets: ' '.repeat(opening.length + widthOf(lead)) + carets,
  };
}

/** A finding's column is where its field's key starts. The carets take in the value too, unless the key is at fault. */
function markedLengthIn(text: string, rule: Finding['rule']): number {
  if (rule === 'input') return 1;
  const [key] = KEY.exec(text) ?? [];
  if (key === undefined) return SCALAR.exec(text)?.[0].length ?? 1;
  const valueStart = key.length + /^\s*:\s*/.exec(text.slice(key.length))![0].length;
  const [value] = SCALAR.exec(text.slice(valueStart)) ?? [];
  return rule === 'unknown-field' || value === undefined ? key.length : valueStart + value.length;
}

/** One character as a reader sees it, with the columns that it takes. */
interface Cell {
  text: string;
  width: number;
}

let segmenter: Intl.Segmenter | undefined;

function cellsOf(text: string): Cell[] {
  const shown = visible(text.replaceAll('\t', '  '));
  if (/^[ -~]*$/.test(shown)) return Array.from(shown, (char) => ({ text: char, width: 1 }));
  return Array.from((segmenter ??= new Intl.Segmenter()).segment(shown), ({ segment }) => ({
    text: segment,
    width: INVISIBLE.test(segment) ? 0 : WIDE.test(segment) ? 2 : 1,
  }));
}

function widthOf(cells: readonly Cell[]): number {
  return cells.reduce((sum, { width }) => sum + width, 0);
}

/** As many of the first cells as fit in some columns. */
function within(cells: readonly Cell[], columns: number): Cell[] {
  let used = 0;
  return cells.filter(({ width }) => (used += width) <= columns);
}
