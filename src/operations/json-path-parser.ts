// Parses kubectl's JSONPath: https://kubernetes.io/docs/reference/kubectl/jsonpath/
import { KeelsonError } from '../core/errors.js';
import { narrowInteger } from '../core/json/data.js';
import { MAX_NESTING, TOO_DEEP } from '../core/limits.js';

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=';

/** One step of a path, such as `.name` or `[0]`. `at` is the step's offset in the text, for errors. */
export type Step = { at: number } & (
  | { type: 'field'; name: string }
  | { type: 'children' }
  | { type: 'descendants' }
  | { type: 'index'; index: number }
  | { type: 'slice'; start: number; end: number | undefined; stride: number }
  | { type: 'union'; members: Step[][] }
  | { type: 'filter'; left: Step[]; comparison: Comparison | undefined; right: Step[] }
  | { type: 'literal'; value: string | number | bigint | boolean }
);

/** A part of a template. It prints the values that its steps find. A `{range}` prints its `body` once for each value. */
export interface Part {
  steps: Step[];
  body?: Part[];
}

/** Parses text with paths in braces, such as `{range .items[*]}{.metadata.name}{"\n"}{end}`. */
export function parseTemplate(text: string): Part[] {
  return new Parser(text).template();
}

/** Parses one path, whose braces and first dot may be left out. */
export function parsePath(text: string): Step[] {
  return new Parser(text).lonePath();
}

export function jsonPathError(text: string, offset: number, problem: string): KeelsonError {
  return new KeelsonError(`JSONPath ${JSON.stringify(text)}, column ${offset + 1}: ${problem}`);
}

type Place = 'braces' | 'filter' | 'key';

const NAMES: Record<Place, RegExp> = {
  braces: /(?:\\.|[^\\ \t\r\n.,[\]$@{}])*/sy,
  filter: /(?:\\.|[^\\ \t\r\n.,[\]$@{}!<>=)])*/sy,
  key: /(?:\\.|[^\\.'])*/sy,
};
const STRING = /"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'/y;
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-3][0-7]{2}|.)/g;
const ESCAPED = new Map(Array.from(`abfnrtv\\"'`, (letter, index) => [letter, `\x07\b\f\n\r\t\v\\"'`[index]!]));

class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  template(): Part[] {
    const levels: Part[][] = [[]];
    while (this.#at < this.#text.length) {
      const [at, parts] = [this.#at, levels.at(-1)!];
      const value = this.#take(/[^{]+/y);
      if (value !== undefined) parts.push({ steps: [{ type: 'literal', value, at }] });
      else if (this.#take(/\{ *end *\}/y) !== undefined) {
        if (levels.length === 1) this.#fail('this {end} has no {range}', at);
        levels.pop();
      } else {
        const isRange = this.#take(/\{(?: *range\b)?/y) !== '{';
        const part: Part = { steps: this.#steps('braces') };
        this.#expect(/\}/y, '"}"');
        parts.push(part);
        if (isRange) levels.push((part.body = []));
        if (levels.length > MAX_NESTING) this.#fail(TOO_DEEP, at);
      }
    }
    // Scripts leave out the last {end}. kubectl then goes through the body once more, with the whole document.
    if (levels.length > 2) this.#fail('expected {end}');
    return levels.flat();
  }

  lonePath(): Step[] {
    const hasBraces = this.#take(/\{/y) !== undefined;
    const first = this.#sees(/[^.[$@}]/y) ? [this.#field('braces')] : [];
    const steps = [...first, ...this.#steps('braces')];
    if (steps.length === 0) this.#fail('expected a path, such as .metadata.name');
    if (hasBraces) this.#expect(/\}/y, '"}"');
    this.#expect(/$/y, 'the end of the path');
    return steps;
  }

  #steps(place: Place): Step[] {
    const steps: Step[] = [];
    for (;;) {
      // `$` and `@` both stand for the current value.
      this.#take(/[ $@]+/y);
      const at = this.#at;
      if (this.#take(/\.\./y) !== undefined) {
        if (steps.at(-1)?.type === 'descendants') this.#fail('".." cannot follow ".."', at);
        steps.push({ type: 'descendants', at });
        if (this.#sees(/[\p{L}\p{N}_]/uy)) steps.push(this.#field(place));
      } else if (this.#take(/\./y) !== undefined) steps.push(this.#field(place));
      else if (place !== 'filter' && this.#take(/\[\?\(/y) !== undefined) steps.push(this.#filter(at));
      else if (this.#take(/\[/y) !== undefined) steps.push(this.#union(at));
      else if (this.#sees(/["'+\-\p{L}\p{N}_]/uy)) steps.push({ type: 'literal', value: this.#literal(), at });
      else return steps;
    }
  }

  #field(place: Place): Step {
    const at = this.#at;
    const name = this.#take(NAMES[place])!;
    return name === '*' ? { type: 'children', at } : { type: 'field', name: name.replaceAll('\\', ''), at };
  }

  #filter(at: number): Step {
    const left = this.#steps('filter');
    if (this.#sees(/=~/y)) this.#fail('there are no regular expressions, in kubectl either');
    const comparison = this.#take(/[=!]=|[<>]=?/y) as Comparison | undefined;
    const right = comparison === undefined ? [] : this.#steps('filter');
    if (comparison !== undefined && right.length === 0) this.#fail('expected a value or a path');
    this.#expect(/\)\]/y, comparison === undefined ? '")]", or a comparison such as ==' : '")]"');
    return { type: 'filter', left, comparison, right, at };
  }

  #union(at: number): Step {
    const members: Step[][] = [];
    do members.push(this.#member());
    while (this.#take(/ *, */y) !== undefined);
    this.#expect(/\]/y, `"]", after an index, a slice, * or a key in single quotes`);
    return { type: 'union', members, at };
  }

  #member(): Step[] {
    const at = this.#at;
    if (this.#take(/'/y) !== undefined) {
      // Even in quotes, a dot leads into a mapping unless it is escaped.
      const fields: Step[] = [];
      do fields.push(this.#field('key'));
      while (this.#take(/\./y) !== undefined);
      this.#expect(/'/y, 'a closing quote');
      return fields;
    }
    const bounds = this.#take(/\*|(?:-?\d+)?(?::(?:-?\d+)?){0,2}/y)!
      .replace('*', ':')
      .split(':');
    const [start = 0, end, stride = 1] = bounds.map((bound) => (bound === '' ? undefined : Number(bound)));
    if (stride < 1) this.#fail('the step of a slice must be above 0', at);
    return [bounds.length === 1 ? { type: 'index', index: start, at } : { type: 'slice', start, end, stride, at }];
  }

  #literal(): string | number | bigint | boolean {
    const at = this.#at;
    if (this.#sees(/["']/y)) {
      const quoted = this.#take(STRING) ?? this.#fail('this quote is not closed');
      return quoted.slice(1, -1).replace(ESCAPE, (_, code: string, offset: number) => {
        if (code.length === 1) return ESCAPED.get(code) ?? this.#fail(`there is no escape \\${code}`, at + 1 + offset);
        return String.fromCodePoint(/^\d/.test(code) ? parseInt(code, 8) : parseInt(code.slice(1), 16));
      });
    }
    const number = this.#take(/[+-]?\d{1,30}(?:\.\d*)?/y);
    if (number !== undefined) return number.includes('.') ? Number(number) : narrowInteger(BigInt(number));
    return this.#expect(/(?:true|false)\b/y, 'a dot before a field, or quotes around a text') === 'true';
  }

  #sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    return pattern.test(this.#text);
  }

  #take(pattern: RegExp): string | undefined {
    if (!this.#sees(pattern)) return undefined;
    return this.#text.slice(this.#at, (this.#at = pattern.lastIndex));
  }

  #expect(pattern: RegExp, what: string): string {
    return this.#take(pattern) ?? this.#fail(`expected ${what}`);
  }

  #fail(problem: string, offset: number = this.#at): never {
    throw jsonPathError(this.#text, offset, problem);
  }
}
