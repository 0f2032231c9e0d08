// Evaluates kubectl's JSONPath, the dialect of client-go's util/jsonpath.
import { compareBytewise, getOwn, isJsonObject, type Json } from '../core/json/data.js';
import { stringifyGoJson } from '../core/json/stringify-json.js';
import { checkOptions } from '../core/options.js';
import { goText } from './go-text.js';
import { type Comparison, jsonPathError, type Part, parsePath, parseTemplate, type Step } from './json-path-parser.js';

/**
 * Reads a path in kubectl's JSONPath, and gives the function that finds its values in an object. The braces and the
 * first dot may be left out. A missing field finds nothing, and an index past a list's end is an error.
 *
 * @example
 * const images = jsonPath('.spec.containers[*].image')(pod);
 */
export function jsonPath(path: string): (object: unknown) => Json[] {
  const steps = parsePath(path);
  return (object) => new Search(path, 'fields').follow(steps, [object as Json]);
}

/** What `jsonPathTemplate` takes. */
export interface JsonPathTemplateOptions {
  /** With `false`, a missing field is an error, as with `--allow-missing-template-keys=false`. */
  allowMissing?: boolean | undefined;
  /** Writes the values of each path as a JSON list, as `-o jsonpath-as-json` does. */
  asJson?: boolean | undefined;
}

/**
 * Reads a template as `-o jsonpath` takes it, and gives the function that fills it in.
 *
 * @example
 * jsonPathTemplate('{range .items[*]}{.metadata.name}{"\\n"}{end}')(await kube.list(Pod));
 */
export function jsonPathTemplate(template: string, options: JsonPathTemplateOptions = {}): (object: unknown) => string {
  checkOptions('jsonPathTemplate', options, ['allowMissing', 'asJson']);
  const search = new Search(template, options.allowMissing === false ? 'nothing' : 'fields');
  const write = (values: Json[]): string =>
    options.asJson === true ? `${stringifyGoJson(values, 4)}\n` : values.map(textOf).join(' ');
  const fill = (parts: Part[], value: Json): string =>
    parts
      .map(({ steps, body }) => {
        const found = search.follow(steps, [value]);
        return body === undefined ? write(found) : found.map((each) => fill(body, each)).join('');
      })
      .join('');
  const parts = parseTemplate(template);
  return (object) => fill(parts, object as Json);
}

function textOf(value: Json): string {
  return typeof value === 'object' ? stringifyGoJson(value) : goText(value);
}

/** What may be absent from the data without an error. `anything` also covers an index that is out of bounds. */
type MayLack = 'nothing' | 'fields' | 'anything';

/** Evaluates the steps of a parsed path. No error quotes the data, which may be a Secret's. */
export class Search {
  readonly #text: string;
  readonly #mayLack: MayLack;

  constructor(text: string, mayLack: MayLack) {
    this.#text = text;
    this.#mayLack = mayLack;
  }

  follow(steps: readonly Step[], start: Json[]): Json[] {
    return steps.reduce((values, step) => {
      if (step.type === 'literal') return [step.value];
      if (step.type === 'union') return step.members.flatMap((member) => this.follow(member, values));
      const found = values.flatMap((value) => (value === null ? [] : this.#from(value, step)));
      if (step.type === 'field' && this.#mayLack === 'nothing' && values.length > 0 && found.length === 0)
        this.#fail(step, `there is no field ${JSON.stringify(step.name)}`);
      return found;
    }, start);
  }

  #from(value: Json, step: Exclude<Step, { type: 'literal' | 'union' }>): Json[] {
    if (step.type === 'children') return childrenOf(value);
    if (step.type === 'descendants') return addBranches(value, []);
    if (step.type === 'field') {
      const field = isJsonObject(value) ? getOwn(value, step.name) : undefined;
      return field === undefined ? [] : [field];
    }
    if (!Array.isArray(value)) this.#fail(step, `this needs a list, and found ${typeOf(value)}`);
    if (step.type === 'filter') return value.filter((item) => this.#passes(item, step));

    const fromStart = (index: number): number => (index < 0 ? index + value.length : index);
    const start = fromStart(step.type === 'index' ? step.index : step.start);
    const end = step.type === 'index' ? start + 1 : fromStart(step.end ?? value.length);
    if (start !== end && (start < 0 || start > end || end > value.length))
      return this.#mayLack === 'anything'
        ? []
        : this.#fail(step, `this is out of bounds for a list of ${value.length}`);
    return value.slice(start, end).filter((_, index) => step.type === 'index' || index % step.stride === 0);
  }

  #passes(item: Json, step: Step & { type: 'filter' }): boolean {
    if (step.comparison === undefined) return new Search(this.#text, 'anything').follow(step.left, [item]).length > 0;
    const [left, right] = [step.left, step.right].map((side) => {
      const [value, ...others] = this.follow(side, [item]);
      return others.length === 0 ? value : this.#fail(step, 'each side of a comparison must find only one value');
    });
    if (left === undefined || right === undefined) return false;
    const isOrdering = /[<>]/.test(step.comparison);
    if (typeOf(left) !== typeOf(right) || typeof left === 'object' || (isOrdering && typeof left === 'boolean'))
      this.#fail(step, `${step.comparison} cannot compare ${typeOf(left)} with ${typeOf(right)}`);
    return HOLDS[step.comparison](
      typeof left === 'string' ? compareBytewise(left, right as string) : order(left, right!),
    );
  }

  #fail({ at }: Step, problem: string): never {
    throw jsonPathError(this.#text, at, problem);
  }
}

const HOLDS: Record<Comparison, (order: number) => boolean> = {
  '==': (sign) => sign === 0,
  '!=': (sign) => sign !== 0,
  '<': (sign) => sign < 0,
  '<=': (sign) => sign <= 0,
  '>': (sign) => sign > 0,
  '>=': (sign) => sign >= 0,
};

/** Compares two numbers, of which either may be a bigint, or two booleans. */
export function order(a: NonNullable<Json>, b: NonNullable<Json>): number {
  return Number(a > b) - Number(a < b);
}

function childrenOf(value: Json): Json[] {
  return typeof value === 'object' && value !== null ? Object.values(value) : [];
}

/** For `..`: adds a value and its descendants to `into`, except for scalars and empty collections. */
function addBranches(value: Json, into: Json[]): Json[] {
  const children = childrenOf(value);
  if (children.length > 0) into.push(value);
  for (const child of children) addBranches(child, into);
  return into;
}

function typeOf(value: Json): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return `a ${typeof value === 'bigint' ? 'number' : typeof value}`;
}
