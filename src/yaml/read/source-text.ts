import { ManifestError } from '../../core/errors.js';
import type { SourceLocation } from '../../core/source.js';

/** The text of one input, which turns the offsets that nodes keep into lines and columns on demand. */
export class SourceText {
  readonly text: string;
  readonly file: string | undefined;
  readonly #firstLine: number | undefined;
  #lineStarts: number[] | undefined;

  /** `firstLine` is for YAML embedded in a file, such as an inline patch. Locations then have a line but no column. */
  constructor(text: string, file: string | undefined, firstLine?: number) {
    this.#firstLine = firstLine;
    this.text = text;
    this.file = file;
  }

  locate(offset: number): SourceLocation {
    if (this.text === '') return { file: this.file };
    const starts = (this.#lineStarts ??= findLineStarts(this.text));
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    if (this.#firstLine !== undefined) return { file: this.file, line: this.#firstLine + low };
    return { file: this.file, line: low + 1, column: offset - starts[low]! + 1 };
  }

  errorAt(offset: number, problem: string): ManifestError {
    return new ManifestError(problem, this.locate(offset));
  }
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  return starts;
}
