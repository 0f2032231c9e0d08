import { ManifestError } from '../../core/errors.js';
import type { SourceLocation } from '../../core/source.js';

/** Why a build has read a text: the entry of a kustomization that holds it, names its file, or ran its program. */
export interface TextOrigin {
  is: 'inline' | 'file' | 'output';
  entry: { source: SourceText; offset: number };
}

/** The text of one input, which turns the offsets that nodes keep into lines and columns on demand. */
export class SourceText {
  readonly text: string;
  readonly file: string | undefined;
  readonly origin: TextOrigin | undefined;
  #lineStarts: number[] | undefined;
  #words: AlignedWords | undefined;

  constructor(text: string, file: string | undefined, origin?: TextOrigin) {
    this.text = text;
    this.file = file;
    this.origin = origin;
  }

  /** An offset in inline text, such as a patch within a kustomization, is located in the file that holds that text. */
  locate(offset: number): SourceLocation {
    if (this.text === '') return { file: this.file };
    if (this.origin?.is === 'inline' && this.origin.entry.source.text !== '') {
      const { source, offset: start } = this.origin.entry;
      const { inner, outer } = (this.#words ??= alignWords(this.text, source.text, start));
      const word = lastAtOrBefore(inner, offset);
      return source.locate(Math.max(outer[word]! + (word === inner.length - 1 ? 0 : offset - inner[word]!), start));
    }
    const starts = (this.#lineStarts ??= findLineStarts(this.text));
    const line = lastAtOrBefore(starts, offset);
    return { file: this.file, line: line + 1, column: offset - starts[line]! + 1 };
  }

  errorAt(offset: number, problem: string): ManifestError {
    const { file, line, column } = this.locate(offset);
    const isExact = this.origin?.is !== 'inline' || this.origin.entry.source.text === '';
    return new ManifestError(problem, { file, line, column: isExact ? column : undefined });
  }
}

/** The offsets at which the same words start in a scalar's content, and in the file where that scalar is written. */
interface AlignedWords {
  inner: number[];
  outer: number[];
}

/**
 * Indentation and folding change only the space between a scalar's words, so each word is looked for after the last. The
 * search ends at a word that the file spells with an escape. The last pair of offsets stands for all that follows.
 */
function alignWords(content: string, file: string, start: number): AlignedWords {
  const blockHeader = /(?:[^\s#]{1,200}:\s+)?[|>].*\n/y;
  blockHeader.lastIndex = start;
  let from = start + (blockHeader.exec(file)?.[0].length ?? 0);
  const words: AlignedWords = { inner: [], outer: [] };
  let rest = content.length;
  for (const { 0: word, index } of content.matchAll(/\S+/g)) {
    const found = file.indexOf(word, from);
    if (found < 0) {
      rest = index;
      break;
    }
    words.inner.push(index);
    words.outer.push(found);
    from = found + word.length;
  }
  words.inner.push(rest);
  words.outer.push(words.outer.length === 0 ? start : from);
  return words;
}

/** The index of the last of some ascending numbers that is at most `limit`, or 0 if none is. */
function lastAtOrBefore(numbers: readonly number[], limit: number): number {
  let low = 0;
  let high = numbers.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if (numbers[middle]! <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  return starts;
}
