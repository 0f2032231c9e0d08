import { resolvePlain } from '../read/resolve.js';
import { asGoTimestamp } from '../read/timestamp.js';

export type WrittenStyle = 'plain' | 'single' | 'double' | 'literal';
export type LineStyle = 'literal' | 'double by line';

/** A word that has no YAML syntax in it, as most keys and values are. */
const ORDINARY = /^[A-Za-z][\w./-]{0,200}$/;
/** The characters that go-yaml escapes. They include the tab, and every character above U+FFFF. */
const UNPRINTABLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const BREAK_OR_UNPRINTABLE = /[^ -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const SPACE_BEFORE_BREAK = / [\n\u2028\u2029]/;
const SPACE_AFTER_BREAK = /[\u2028\u2029] /;
const SYNTAX_AT_START = /^(?:[ #,[\]{}&*!|>'"%@`]|[?-](?: |$)|---|\.\.\.)/;
const SYNTAX_WITHIN = /: | #/;
/** YAML 1.1 reads `1:30` as a number in base 60. Go does not, but quotes it for the parsers that do. */
const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;

/** The style in which go-yaml writes a string. */
export function chooseStyle(text: string): WrittenStyle {
  if (ORDINARY.test(text)) return typeof resolvePlain(text, 'kubectl') === 'string' ? 'plain' : 'double';
  // Most text has no line break and no unprintable character, so one search skips the four tests inside.
  if (BREAK_OR_UNPRINTABLE.test(text)) {
    if (UNPRINTABLE.test(text)) return 'double';
    if (SPACE_BEFORE_BREAK.test(text)) return 'double';
    if (text.includes('\n')) return text.endsWith(' ') ? 'double' : 'literal';
    return SPACE_AFTER_BREAK.test(text) ? 'double' : 'single';
  }
  if (readsAsAnotherType(text)) return 'double';
  const clashes = SYNTAX_AT_START.test(text) || SYNTAX_WITHIN.test(text) || text.endsWith(':') || text.endsWith(' ');
  return clashes ? 'single' : 'plain';
}

/** Whether some YAML 1.1 reader would take this text, unquoted, for anything but a string. */
function readsAsAnotherType(text: string): boolean {
  if (typeof resolvePlain(text, 'kubectl') !== 'string') return true;
  return (
    text.charCodeAt(0) <= 0x39 && ((text.length < 1000 && BASE_60.test(text)) || asGoTimestamp(text) !== undefined)
  );
}

/** The wanted quotes, or double quotes if the text has a line break or a character that must be escaped. */
export function chooseQuotes(text: string, wanted: 'single' | 'double'): WrittenStyle {
  return BREAK_OR_UNPRINTABLE.test(text) ? 'double' : wanted;
}

/** Whether kustomize's go-yaml can write this text as a `|` or `>` block. Unlike kubectl's, it allows tabs there. */
export function fitsBlock(text: string): boolean {
  return (
    text !== '' && !text.endsWith(' ') && !SPACE_BEFORE_BREAK.test(text) && !UNPRINTABLE.test(text.replaceAll('\t', ''))
  );
}

/**
 * The style for a multi-line string that a person will edit: a `|` block, unless the text has a character that no block
 * can hold, such as a carriage return.
 */
export function chooseLineStyle(text: string): LineStyle {
  const fits = /^[\t\n -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\u{10000}-\u{10ffff}]*$/u.test(text);
  return fits ? 'literal' : 'double by line';
}

/** The style of a mapping's key. keelson quotes `<<`. go-yaml does not, and then misreads its own output as a merge key. */
export function chooseKeyStyle(key: string): WrittenStyle {
  return key === '<<' ? 'double' : chooseStyle(key);
}
