// The small parts from which the rules of each kind are put together. Unless it says otherwise, a rule passes a field that
// is absent.
import { byteLength } from '../../core/text.js';
import type { Field } from '../field.js';

/** Reports what is wrong with a field, or, among a kind's defaults, changes it. */
export type Rule = (field: Field) => void;

/** The rules for a mapping's fields, by name. */
export type Shape = Readonly<Record<string, Rule | readonly Rule[]>>;

/** Runs rules in turn. A shape stands for `fields(shape)`. */
export function all(...parts: readonly (Rule | Shape)[]): Rule {
  const rules = parts.map((part) => (typeof part === 'function' ? part : fields(part)));
  return (field) => {
    for (const rule of rules) rule(field);
  };
}

/** If the mapping is present, runs each field's rules, for absent fields too, and then the rules of the `whole` mapping. */
export function fields(shape: Shape, ...whole: readonly Rule[]): Rule {
  const rules = Object.entries(shape).map(([name, rule]) => [name, all(...[rule].flat())] as const);
  return (field) => {
    if (!field.isSet) return;
    for (const [name, rule] of rules) rule(field.at(name));
    for (const rule of whole) rule(field);
  };
}

/** Runs rules on each item of a list, or each entry of a map. */
export function each(...parts: readonly (Rule | Shape)[]): Rule {
  const rule = all(...parts);
  return (field) => {
    for (const part of field.parts) rule(part);
  };
}

export function when(applies: (field: Field) => boolean, ...parts: readonly (Rule | Shape)[]): Rule {
  const rule = all(...parts);
  return (field) => {
    if (applies(field)) rule(field);
  };
}

/** For a field that is no pointer in Go, where `''` and 0 mean that it is not set. */
export function unlessEmpty(...parts: readonly (Rule | Shape)[]): Rule {
  return when((field) => !field.isEmpty, ...parts);
}

/** For rules that servers older than Kubernetes 1.`minorVersion` do not have. */
export function since(minorVersion: number, ...parts: readonly (Rule | Shape)[]): Rule {
  return when((field) => field.subject.minorVersion >= minorVersion, ...parts);
}

/** For rules that the server applies only to a new object. */
export function onCreate(...parts: readonly (Rule | Shape)[]): Rule {
  return when((field) => field.old === undefined, ...parts);
}

/** For rules that compare a field with `field.old`, which they can rely on. */
export function onUpdate(...parts: readonly (Rule | Shape)[]): Rule {
  return when((field) => field.old !== undefined, ...parts);
}

/** Refuses a field that is absent or has Go's zero value, and otherwise runs the rules. */
export function required(...parts: readonly (Rule | Shape)[]): Rule {
  const rule = all(...parts);
  return (field) => (field.isEmpty ? field.refuse('is required') : rule(field));
}

/** Like `required`, for a pointer: `0`, `false` and `{}` are values. */
export function present(...parts: readonly (Rule | Shape)[]): Rule {
  const rule = all(...parts);
  return (field) => (field.isSet ? rule(field) : field.refuse('is required'));
}

/** Refuses a field that is present. `reason` ends the sentence: "when type is ClusterIP". `causes` are the fields beside it that forbid it. */
export function forbidden(reason: string, ...causes: readonly string[]): Rule {
  return (field) => {
    if (field.isSet) field.given(...causes.map((name) => field.parent!.at(name))).refuse(`may not be set ${reason}`);
  };
}

/** Refuses a value that fails a test. `problem` has the value as its subject: "is not an absolute path". */
export function satisfies(accepts: (field: Field) => boolean, problem: string): Rule {
  return (field) => {
    if (field.isSet && !accepts(field)) field.refuseValue(problem);
  };
}

export function oneOf(...choices: readonly string[]): Rule {
  const named = choices.filter((choice) => choice !== '');
  return (field) => {
    if (field.isSet && !choices.includes(field.text))
      field.refuseValue(`is not one of ${named.join(', ')}${field.suggest(named)}`);
  };
}

export function atLeast(least: number): Rule {
  return satisfies(({ number }) => number >= least, `is less than ${least}`);
}

export function between(least: number, most: number): Rule {
  return satisfies(({ number }) => least <= number && number <= most, `is not between ${least} and ${most}`);
}

export const positiveQuantity: Rule = satisfies(({ quantity }) => quantity!.nanos > 0n, 'is not greater than zero');

export function atMostItems(most: number): Rule {
  return (field) => {
    if (field.size > most) field.refuse(`has ${field.size} items, and may have ${most}`);
  };
}

export function atMostBytes(most: number): Rule {
  return satisfies(({ text }) => byteLength(text) <= most, `is longer than ${most} bytes`);
}

/** The items whose identity an earlier item has too. An identity is any value that JSON can hold. */
function repeatsAmong(items: readonly Field[], identify: (item: Field) => unknown): Field[] {
  const firsts = new Map<string, Field>();
  return items.flatMap((item) => {
    const identity = JSON.stringify(identify(item));
    const first = firsts.get(identity);
    if (first === undefined) firsts.set(identity, item);
    return first === undefined ? [] : item.given(first);
  });
}

/**
 * Refuses the `key` field of each item that has the same value there as an earlier item, and in the `scope` fields too.
 * With no key, the items themselves are compared. An empty value may be repeated.
 */
export function refuseRepeats(
  items: readonly Field[],
  key: string | undefined,
  problem: string,
  scope: readonly string[] = [],
): void {
  const keys = items.map((item) => (key === undefined ? item : item.at(key))).filter(({ isEmpty }) => !isEmpty);
  const identify = (field: Field): unknown =>
    [field, ...scope.map((name) => field.parent!.at(name))].map(({ text, number }) => text || number);
  for (const field of repeatsAmong(keys, identify)) field.refuseValue(problem);
}

/** `refuseRepeats` as the rule of one list. */
export function unique(key?: string): Rule {
  return ({ parts }) => refuseRepeats(parts, key, 'is in the list twice');
}

/** Like `unique`, for items that are compared by several fields, or whose empty values count too. */
export function uniqueBy(identify: (item: Field) => unknown, problem: string = 'is in the list twice'): Rule {
  return ({ parts }) => {
    for (const item of repeatsAmong(parts, identify)) item.refuse(problem);
  };
}

/** Refuses a mapping that has more than one of these fields. */
export function atMostOneOf(...names: readonly string[]): Rule {
  return (field) => {
    const [first, ...others] = names.filter((name) => field.at(name).isSet);
    for (const other of others) field.at(other).given(field.at(first!)).refuse(`may not be set beside ${first}`);
  };
}

export function exactlyOneOf(...names: readonly string[]): Rule {
  return all(atMostOneOf(...names), (field) => {
    if (field.isSet && !names.some((name) => field.at(name).isSet)) field.refuse(`needs one of ${names.join(', ')}`);
  });
}

/** Refuses an update that changes the field. */
export function immutable(field: Field): void {
  const { old } = field;
  if (old === undefined || field.equals(old)) return;
  const was = typeof old.value === 'object' || !old.isSet ? '' : ` from ${old.quoted}`;
  field.refuse(`cannot be changed${was} once the object exists; it would have to be created again`, 'immutable');
}

/** A default for a field that is absent. An empty string is absent too, since nearly no string with a default is a pointer. */
export function defaultsTo(value: string | number | boolean): Rule {
  return (field) => {
    if (!field.isSet || field.value === '') field.set(value);
  };
}

/** Like `defaultsTo`, for a pointer: `''` is a value, which the rules then judge. */
export function pointerDefaultsTo(value: string | number | boolean): Rule {
  return (field) => {
    if (!field.isSet) field.set(value);
  };
}
