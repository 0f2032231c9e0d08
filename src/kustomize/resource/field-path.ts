// The `fieldPath` of replacements and vars, such as `spec.containers.[name=app].env.0.value`. A source is read as by
// kyaml's `PathGetter`, and a target is found as by its `PathMatcher`.
//
// This is kept apart from the slash paths of `field-spec.ts`, which enter every list item and cannot select one, from
// the JSON pointers of patches, and from kubectl's JSONPath. Each has its own escapes and its own rule for a missing
// field, and users' files depend on them.
import { cloneNode, errorAt, mappingNode, type ScalarNode, type YamlNode } from '../../yaml/nodes.js';
import type { Located } from '../config/decode.js';
import { checkDepth } from './copy-budget.js';
import { noteUnquotedKey } from './non-string-keys.js';
import { compilePattern, type Matcher } from './pattern.js';
import { child, describeType, emptyNode, isNull, plainNode, textOf, UNTYPED } from './tree.js';

/** A node that a path has found, and a function that replaces it in its parent. */
export interface Field {
  node: YamlNode;
  replace(node: YamlNode): void;
  /** The items that the path's filters selected on the way to the node, outermost first. */
  matches?: FilterMatch[];
}

/** An item of a list that a target's `[key=value]` has selected. */
export interface FilterMatch extends Filter {
  /** The filter as the path spells it. */
  step: string;
  /** A copy of the scalar that the value matched. */
  name: ScalarNode;
  /** The scalar of any item of that list that equals the value. */
  exact: ScalarNode | undefined;
  /** The item as the list has it now, since a write may replace it. */
  item(): YamlNode;
}

/**
 * Splits a path at its dots. A dot after a backslash or inside brackets does not split: `a\.b` and `[a.b]` are one key.
 */
export function splitFieldPath(path: string): string[] {
  const pieces = path
    .replace(/^\.(?=.)/, '')
    .split(/(?<!\\)\./)
    .map((piece) => piece.replaceAll('\\.', '.'));
  const steps: string[] = [];
  for (let index = 0; index < pieces.length; index++) {
    const first = index;
    if (!pieces[first]!.startsWith('[') || pieces[first]!.endsWith(']')) {
      steps.push(pieces[first]!);
      continue;
    }
    while (!pieces[index]!.endsWith(']') && index + 1 < pieces.length) index++;
    const step = pieces.slice(first, index + 1).join('.');
    steps.push(step.includes('=') ? step : step.replace(/^\[+|(?<!\])\]+$/g, ''));
  }
  return steps;
}

/** Finds the one node that a source's path names. `[key=value]` selects the first item with exactly that value. */
export function lookUp(root: YamlNode, path: Located): YamlNode | undefined {
  let node: YamlNode | undefined = root;
  for (const step of splitFieldPath(path.text).map((each) => each.trim())) {
    if (node === undefined || isNull(node)) return undefined;
    if (step !== '') node = stepInto(node, step, path);
  }
  return node;
}

function stepInto(node: YamlNode, step: string, path: Located): YamlNode | undefined {
  const filter = parseFilter(step, path);
  if (filter === undefined && !/^(?:-|[+-]?\d+)$/.test(step))
    return expect(node, 'mapping', step, path).entries.get(step);
  const { items } = expect(node, 'sequence', step, path);
  if (filter === undefined) return step === '-' ? items.at(-1) : items[Number(step)];
  return items.find((item) => textOf(filter.key === '' ? item : child(item, filter.key)) === filter.value);
}

/**
 * The path of a replacement's target, which may match several fields. `*` selects every item of a list. `[key=value]`
 * selects each item in which `value`, read as a regular expression, matches any part of the key's value.
 */
export class TargetPath {
  readonly #path: Located;
  readonly #steps: { text: string; filter: (Filter & { matches: Matcher }) | undefined }[] = [];

  private constructor(path: Located) {
    this.#path = path;
  }

  static async compile(path: Located): Promise<TargetPath> {
    const compiled = new TargetPath(path);
    const texts = splitFieldPath(path.text);
    checkDepth(texts.length, path.place);
    for (const text of texts) {
      const filter = parseFilter(text, path);
      compiled.#steps.push({
        text,
        filter: filter && { ...filter, matches: await compilePattern(filter.value, 'anywhere', path.place) },
      });
    }
    return compiled;
  }

  get depth(): number {
    return this.#steps.length;
  }

  /**
   * Finds the fields that the path matches. With `create`, missing fields are added, the last of them as a node of that
   * type.
   */
  find(root: YamlNode | undefined, create: YamlNode['type'] | undefined): Field[] {
    let fields: Field[] = root === undefined ? [] : [{ node: root, replace: () => {} }];
    this.#steps.forEach((_, depth) => {
      fields = fields.flatMap(({ node, matches }) => {
        const inner = isNull(node) ? [] : this.#step(node, depth, create);
        if (matches !== undefined) for (const field of inner) field.matches = [...matches, ...(field.matches ?? [])];
        return inner;
      });
    });
    return fields;
  }

  /**
   * If the path reaches a scalar before its last step, gives that scalar and the remaining steps. The scalar is then
   * edited as embedded JSON or YAML.
   */
  intoText(root: YamlNode): { scalar: ScalarNode; rest: TargetPath } | undefined {
    let node: YamlNode | undefined = root;
    for (const [depth, { text }] of this.#steps.entries()) {
      if (node === undefined || isNull(node)) return undefined;
      if (node.type === 'scalar') {
        const rest = new TargetPath(this.#path);
        rest.#steps.push(...this.#steps.slice(depth));
        return { scalar: node, rest };
      }
      const fits: boolean = text !== '*' && isListStep(this.#steps[depth]!) === (node.type === 'sequence');
      node = fits ? stepInto(node, text, this.#path) : undefined;
    }
    return undefined;
  }

  #step(node: YamlNode, depth: number, create: YamlNode['type'] | undefined): Field[] {
    const { text, filter } = this.#steps[depth]!;
    const { place } = this.#path;
    const make = (): YamlNode => {
      const next = this.#steps[depth + 1];
      const made = emptyNode(next === undefined ? create! : isListStep(next) ? 'sequence' : 'mapping', place);
      if (made.type === 'scalar') made.tag = UNTYPED;
      return made;
    };

    if (!isListStep({ text, filter })) {
      const mapping = expect(node, 'mapping', text, this.#path);
      const { entries } = mapping;
      if (!entries.has(text) && create !== undefined) {
        if (depth > 0) noteUnquotedKey(mapping, text, place);
        entries.set(text, make());
      }
      return entries.has(text) ? [{ node: entries.get(text)!, replace: (value) => void entries.set(text, value) }] : [];
    }

    const { items } = expect(node, 'sequence', text, this.#path);
    const fieldAt = (index: number): Field => ({
      node: items[index]!,
      replace: (value) => void (items[index] = value),
    });
    if (text === '*') return items.map((_, index) => fieldAt(index));
    if (filter === undefined) {
      if (Number(text) === items.length && create !== undefined) items.push(make());
      if (Number(text) >= items.length)
        throw errorAt(place, `${this.#path.text}: index ${text} is past the end of a list of ${items.length}`);
      return [fieldAt(Number(text))];
    }

    const { key, value } = filter;
    const names = items.map((item) => (key === '' ? item : child(item, key)));
    const exact = names.find((name): name is ScalarNode => name?.type === 'scalar' && name.text === value);
    const matching = names.flatMap((name, index): Field[] => {
      if (name === undefined || !filter.matches(asWritten(name))) return [];
      if (name.type !== 'scalar') return [fieldAt(index)];
      const match = { key, value, step: text, name: cloneNode(name), exact, item: (): YamlNode => items[index]! };
      return [{ ...fieldAt(index), matches: [match] }];
    });
    if (matching.length > 0 || create === undefined) return matching;
    const item = mappingNode(false, place.source, place.offset);
    item.entries.set(filter.key, plainNode(filter.value, place));
    return [fieldAt(items.push(filter.key === '' ? plainNode(filter.value, place) : item) - 1)];
  }
}

interface Filter {
  /** The `key` of `[key=value]`. It is empty in `[=value]`, which selects from a list of scalars. */
  key: string;
  value: string;
}

function parseFilter(step: string, path: Located): Filter | undefined {
  if (!step.startsWith('[') || !step.endsWith(']')) return undefined;
  const equals = step.indexOf('=');
  if (equals < 0) throw errorAt(path.place, `${path.text}: ${step} must have the form [key=value]`);
  return { key: step.slice(1, equals), value: step.slice(equals + 1, -1) };
}

function isListStep({ text, filter }: { text: string; filter: Filter | undefined }): boolean {
  return filter !== undefined || /^(?:\*|\+?\d+)$/.test(text);
}

/** A scalar's text with its quotes, since kustomize matches the pattern against that. */
function asWritten(node: YamlNode): string {
  const quote = node.type !== 'scalar' ? '' : node.style === 'double' ? '"' : node.style === 'single' ? "'" : '';
  return quote + textOf(node) + quote;
}

function expect<Type extends 'mapping' | 'sequence'>(
  node: YamlNode,
  type: Type,
  step: string,
  path: Located,
): YamlNode & { type: Type } {
  if (node.type === type) return node as YamlNode & { type: Type };
  throw errorAt(
    path.place,
    `${path.text}: "${step}" needs a ${type === 'mapping' ? type : 'list'}, but finds ${describeType(node)}`,
  );
}
