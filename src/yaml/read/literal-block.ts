import type { ScalarNode, ScalarStyle } from '../nodes.js';
import type { SourceText } from './source-text.js';

/**
 * A `|` or `|-` scalar that still has its margins. Such blocks are most of the bytes of a large build, and most are
 * written where they stood, so their margins are taken off only when the text is asked for. No line ends in a space.
 */
export class LiteralBlock implements ScalarNode {
  readonly type = 'scalar';
  source: SourceText;
  offset: number;
  style: ScalarStyle = 'literal';
  authored: ScalarStyle = 'literal';
  tag: string | undefined = undefined;
  /** From the first margin to the end of the last line, with its break unless that is stripped. Unset once replaced. */
  #lines: string | undefined;
  readonly #indent: number;
  #text: string | undefined;

  constructor(lines: string, indent: number, source: SourceText, offset: number) {
    this.source = source;
    this.offset = offset;
    this.#lines = lines;
    this.#indent = indent;
  }

  get text(): string {
    return (this.#text ??= this.#lines!.slice(this.#indent)
      .split(`\n${' '.repeat(this.#indent)}`)
      .join('\n'));
  }

  set text(text: string) {
    this.#text = text;
    this.#lines = undefined;
  }

  /** Where its last line ends in the source, if `asWritten` has a text for it. */
  endAsWritten(indent: number): number | undefined {
    return this.asWritten(indent)?.reduce((end, piece) => end + piece.length, this.offset - 1);
  }

  /** What follows its key's colon, if the source already is what Go would write with this margin. */
  asWritten(indent: number): string[] | undefined {
    const lines = this.#lines;
    if (lines === undefined || indent !== this.#indent || this.style !== 'literal' || this.tag !== undefined)
      return undefined;
    if (!lines.includes('\n') || lines.includes('\t')) return undefined;
    return lines.endsWith('\n') ? [' |\n', lines] : [' |-\n', lines, '\n'];
  }
}
