// Makes text that a container or a controller wrote fit to be shown.
import { stripVTControlCharacters } from 'node:util';

import { isJsonObject } from '../../core/json/data.js';
import type { KubeObjectInput } from '../../core/object.js';
import { isSecret, MASK } from '../../core/redaction.js';
import { shortened } from '../../core/text.js';

const LONGEST_LINE = 500;
/** A shorter value, such as `1` or `on`, would be found in every line, and its masks would give it away. */
const SHORTEST_VALUE = 4;
/** The lines of a key or a configuration file are masked one by one, since a log is cut between lines. */
const SHORTEST_LINE_OF_VALUE = 8;
/** `healthOf` ends a long reason with this. */
const CUT = '…';

export class Quoter {
  readonly #hidden = new Set<string>();

  /** Masks from now on the values of each Secret among `objects`: as they are, in base64, and escaped for JSON or a URL. */
  hideSecretsOf(objects: readonly KubeObjectInput[]): void {
    for (const value of objects.filter(isSecret).flatMap(valuesOf)) {
      const text = value.toString().trim();
      if (text.length < SHORTEST_VALUE) continue;
      const lines = text.split(/[\r\n]+/).map((line) => line.trim());
      const forms = [text, value.toString('base64'), JSON.stringify(text).slice(1, -1), encodeURIComponent(text)];
      for (const form of [...forms, ...lines.filter(({ length }) => length >= SHORTEST_LINE_OF_VALUE)])
        this.#hidden.add(form);
    }
  }

  /** Masks the Secrets' values. Where two overlap, one mask covers both. A text that was cut may end in a part of one. */
  mask(text: string): string {
    const spans: [start: number, end: number][] = [];
    for (const value of this.#hidden) {
      for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length))
        spans.push([at, at + value.length]);
      const cutAt = text.endsWith(CUT) ? startOfCutValue(text.slice(0, -CUT.length), value) : undefined;
      if (cutAt !== undefined) spans.push([cutAt, text.length - CUT.length]);
    }
    let [masked, shownUpTo] = ['', 0];
    for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
      if (start >= shownUpTo) masked += text.slice(shownUpTo, start) + MASK;
      shownUpTo = Math.max(shownUpTo, end);
    }
    return masked + text.slice(shownUpTo);
  }

  /** Gives one masked and bounded line, with no control characters. The text is cut last, so no part of a value is left. */
  line(text: string): string {
    // A colour code in the middle of a value hides the value from the first masking.
    const plain = this.mask(stripVTControlCharacters(this.mask(text)));
    return shortened(plain.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, ' ').trimEnd(), LONGEST_LINE);
  }
}

/** Where the start of `value` begins, if `text` ends with that. */
function startOfCutValue(text: string, value: string): number | undefined {
  const head = value.slice(0, SHORTEST_VALUE);
  for (let at = text.indexOf(head, text.length - value.length); at >= 0; at = text.indexOf(head, at + 1))
    if (value.startsWith(text.slice(at))) return at;
  return undefined;
}

function valuesOf(secret: KubeObjectInput): Buffer[] {
  const decode = (field: string, encoding: BufferEncoding): Buffer[] => {
    const values = isJsonObject(secret[field]) ? Object.values(secret[field]) : [];
    return values.flatMap((value) => (typeof value === 'string' ? [Buffer.from(value, encoding)] : []));
  };
  return [...decode('data', 'base64'), ...decode('stringData', 'utf8')];
}
