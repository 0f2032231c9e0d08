import { FILE_TOO_LARGE, MAX_FILE_BYTES } from '../../core/limits.js';
import type { Warning } from '../../core/source.js';
import type { Place } from '../nodes.js';
import type { Dialect } from './resolve.js';
import { SourceText } from './source-text.js';

export const END = 0x00;
export const TAB = 0x09;
export const NEWLINE = 0x0a;
const SPACE = 0x20;
export const HASH = 0x23;
export const DASH = 0x2d;
export const COLON = 0x3a;
export const QUESTION_MARK = 0x3f;

export const TAB_INDENTS: string = 'a tab cannot indent YAML; use spaces';

const NEXT_COMMENT = /[ \t\n]{1,512}(?=#)/y;
/** Text that needs no second look, as letters of most scripts do not. Passing it is faster than searching for the rest. */
const ORDINARY = /[ -~\n\t\xa0-\u2027\u202a-\ud7ff]*/y;
// oxlint-disable-next-line no-control-regex -- finding them is its purpose
const FORBIDDEN_IN_JSON = /[\0-\x08\v\f\x0e-\x1f]|\p{Surrogate}/u;
// oxlint-disable-next-line no-control-regex -- finding them is its purpose
const FORBIDDEN_IN_YAML = /[\0-\x08\v\f\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]|\p{Surrogate}/u;

/** Something that kustomize's reader refuses or loses, and ours can read. */
export type Leniency = 'nonStringKey' | 'json' | 'nextLine';

export interface ReadRules {
  dialect: Dialect;
  firstLine?: number | undefined;
  onWarning?: ((warning: Warning) => void) | undefined;
  /** Asked at each leniency, which is taken if it answers true. It may also throw. */
  allow?: ((leniency: Leniency, place: Place) => boolean) | undefined;
}

/** A position in YAML text, and the moves that skip what lies between tokens. */
export class Cursor {
  readonly source: SourceText;
  /** The source with every line break as `\n`, at the same offsets, and a NUL to mark its end. */
  readonly text: string;
  /** The text may be JSON, which allows some characters, escapes and line breaks that Go's YAML does not. */
  readonly json: boolean;
  readonly rules: ReadRules;
  /** Whether `text` is the source as it was, with no character that Go would escape but the tab. */
  readonly isOrdinary: boolean;
  /** The patterns that find the end of a block scalar, by its indentation. */
  readonly blockEnds: RegExp[] = [];
  pos = 0;
  lineStart = 0;
  /** The offset of the first token of the current line. */
  lineHead = 0;

  constructor(input: string, file: string | undefined, json: boolean, rules: ReadRules) {
    if (input.length > MAX_FILE_BYTES) throw new SourceText('', file).errorAt(0, FILE_TOO_LARGE);
    this.json = json;
    this.rules = rules;
    ORDINARY.lastIndex = 0;
    this.isOrdinary = ORDINARY.test(input) && ORDINARY.lastIndex === input.length;
    if (this.isOrdinary) {
      this.text = `${input}\0`;
      // A slice shares the storage of the whole, so the input itself can be let go.
      this.source = new SourceText(this.text.slice(0, -1), file, rules.firstLine);
      return;
    }
    // Joining files leaves their byte order marks at the starts of lines.
    const text = input.replace(/\r\n?/g, '\n').replace(/(?<![^\n])\ufeff/g, '');
    this.source = new SourceText(text, file, rules.firstLine);
    // YAML 1.1, which Go follows, counts these three as line breaks.
    const nextLine = text.indexOf('\x85');
    const keepsNextLine =
      nextLine >= 0 && (rules.allow?.('nextLine', { source: this.source, offset: nextLine }) ?? json);
    const broken = keepsNextLine ? text : text.replaceAll('\x85', '\n');
    this.text = `${json ? broken : broken.replace(/[\u2028\u2029]/g, '\n')}\0`;

    const forbidden = (json ? FORBIDDEN_IN_JSON : FORBIDDEN_IN_YAML).exec(text);
    if (forbidden !== null) {
      const code = forbidden[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
      this.fail(`the character U+${code} is only allowed as an escape in double quotes`, forbidden.index);
    }
  }

  peek(): number {
    return this.text.charCodeAt(this.pos);
  }

  column(): number {
    return this.pos - this.lineStart;
  }

  moveToLineHead(pos: number, column: number): void {
    this.pos = this.lineHead = pos;
    this.lineStart = pos - column;
  }

  /** Whether the cursor is at this character, and white space follows it. */
  atIndicator(code: number): boolean {
    return this.text.charCodeAt(this.pos) === code && isSeparator(this.text.charCodeAt(this.pos + 1));
  }

  atMarker(marker: '---' | '...'): boolean {
    const { text, pos } = this;
    return pos === this.lineStart && text.startsWith(marker, pos) && isSeparator(text.charCodeAt(pos + 3));
  }

  /** Whether the document ends here: at the end of the text, a marker or a directive. */
  atBoundary(): boolean {
    const code = this.peek();
    if (code === END) return true;
    return this.pos === this.lineStart && (code === 0x25 || this.atMarker('---') || this.atMarker('...'));
  }

  /** Passes the line break at the cursor, and gives what it stands for in a scalar. */
  takeBreak(): string {
    const original = this.source.text.charAt(this.pos);
    this.lineStart = ++this.pos;
    return original === '\x85' ? '\n' : original;
  }

  /**
   * Moves to the next token, past spaces, comments and line breaks. Outside brackets a tab may only separate tokens
   * where no block collection could start.
   */
  skip(tabs: 'anywhere' | 'on this line' | 'nowhere'): void {
    const { text } = this;
    let { pos } = this;
    let startsLine = pos === this.lineHead;
    let tabsAllowed = tabs !== 'nowhere';
    for (;;) {
      const code = text.charCodeAt(pos);
      if (code === SPACE) {
        pos = text.charCodeAt(pos + 1) === SPACE ? pastSpaces(text, pos) : pos + 1;
      } else if (code === NEWLINE) {
        this.lineStart = ++pos;
        startsLine = true;
        tabsAllowed = tabs === 'anywhere';
      } else if (code === HASH) {
        pos = this.lineEnd(pos);
        // kustomize reads a run of comments as one, whatever indents the later ones.
        NEXT_COMMENT.lastIndex = pos;
        if (this.rules.dialect === 'kustomize' && NEXT_COMMENT.test(text)) pos = NEXT_COMMENT.lastIndex;
      } else if (code === TAB) {
        if (!tabsAllowed) this.fail(TAB_INDENTS, pos);
        pos++;
      } else {
        break;
      }
    }
    this.pos = pos;
    if (startsLine) this.lineHead = pos;
  }

  /** The offset of the break, or the end of the text, that ends the line at `from`. */
  lineEnd(from: number): number {
    const end = this.text.indexOf('\n', from);
    return end < 0 ? this.text.length - 1 : end;
  }

  /** Takes what a sticky pattern matches at the cursor. */
  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.pos;
    const match = pattern.exec(this.text);
    if (match !== null) this.pos = pattern.lastIndex;
    return match;
  }

  /** Whether something that only JSON allows may stand at an offset. */
  allowsJson(offset: number): boolean {
    return this.json && this.rules.allow?.('json', { source: this.source, offset }) !== false;
  }

  /** The problem must not quote the text, which may be part of a Secret. */
  fail(problem: string, offset: number = this.pos): never {
    const { text } = this.source;
    throw this.source.errorAt(offset, problem + noBreakSpaceHint(text, offset) + slashCommentHint(text, offset));
  }
}

/** Text that was copied from a web page has these, and they look like the spaces that YAML needs. */
function noBreakSpaceHint(text: string, offset: number): string {
  const lineStart = text.lastIndexOf('\n', offset - 1);
  const lineEnd = text.indexOf('\n', offset);
  const twoLines = text.slice(text.lastIndexOf('\n', lineStart - 1) + 1, lineEnd < 0 ? undefined : lineEnd);
  const hasOne = /^[ -]*\xa0|:\xa0/m.test(twoLines);
  return hasOne ? '; this line or the one before has a no-break space (U+00A0), which YAML takes for text' : '';
}

/** Editors allow `//` and `/*` comments in JSON, where the fault then shows on a later line. */
function slashCommentHint(text: string, offset: number): string {
  const hasOne = /^\s*(?:[[{]|\/[/*])/.test(text) && /(?:^|[ \t])\/[/*]/m.test(text.slice(0, offset + 2));
  return hasOne ? '; neither JSON nor YAML has comments that start with // or /*' : '';
}

export function isBlank(code: number): boolean {
  return code === SPACE || code === TAB;
}

export function isSeparator(code: number): boolean {
  return code === SPACE || code === NEWLINE || code === TAB || code === END;
}

const SPACES = / */y;

/** Deep indentation is most of a definition's text, and a pattern passes it far faster than a loop that is not yet hot. */
export function pastSpaces(text: string, from: number): number {
  SPACES.lastIndex = from;
  SPACES.test(text);
  return SPACES.lastIndex;
}
