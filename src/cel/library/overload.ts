// How a function is declared. One signature serves the type checker, the choice among overloads, and the cost.
import type { CelValue } from '@bufbuild/cel';

import { isTypeVariable, parseTypes, type Type } from '../compile/types.js';
import { charge } from '../context.js';
import { itemsOf, type List, listOf, opaque, type Opaque } from '../values/values.js';

export interface Overload {
  name: string;
  parameters: readonly Type[];
  result: Type;
  call: (args: CelValue[]) => CelValue;
  /** The minor version of Kubernetes from which a new expression may call it, if 1.29 does not let one. */
  since?: number;
}

/** The types that the library lacks, by their names in signatures and as `type()` gives them. */
export const OPAQUE_TYPES: ReadonlyMap<string, string> = new Map([
  ['optional', 'optional_type'],
  ['URL', 'kubernetes.URL'],
  ['IP', 'net.IP'],
  ['CIDR', 'net.CIDR'],
  ['Quantity', 'kubernetes.Quantity'],
  ['Semver', 'kubernetes.Semver'],
  ['Format', 'kubernetes.NamedFormat'],
  ['pair', '@pair'],
]);

/**
 * Declares a function by a signature such as `.split(string, string): list<string>`, where the dot marks a method. `run`
 * takes and gives a list as an array, an opaque value as what it holds, and so an optional as its value or `undefined`.
 * A call is charged for the length of each argument and of the result; `run` must charge for any more work than that.
 */
export function define(signature: string, run: (...args: never[]) => unknown): Overload {
  const { name, parameters, result } = declare(signature, run);
  const call = (args: CelValue[]): CelValue => {
    const plain = args.map((arg, index) => charged(unwrap(arg, parameters[index]!), parameters[index]!));
    return wrap(charged(run(...(plain as never[])), result), result);
  };
  return { name, parameters, result, call };
}

/** Like `define`, for a function that takes and gives CEL values as they are, and charges for itself. */
export function declare(signature: string, run: (...args: never[]) => unknown): Overload {
  const [, name, parameters, result] = /^(.+)\((.*)\): (.+)$/.exec(signature)!;
  const call = (args: CelValue[]): CelValue => run(...(args as never[])) as CelValue;
  return { name: name!, parameters: parseTypes(parameters!), result: parseTypes(result!)[0]!, call };
}

/** Marks functions as new in a minor version. A server runs them in stored expressions one version before it takes new ones. */
export function since(minorVersion: number, overloads: readonly Overload[]): Overload[] {
  return overloads.map((overload) => ({ ...overload, since: minorVersion }));
}

/** Declares a function both with and without its last parameter. */
export function withOptional(signature: string, run: (...args: never[]) => unknown): Overload[] {
  return [signature, signature.replace(/, \w+\):/, '):')].map((each) => define(each, run));
}

/** The three methods by which Kubernetes compares values of an opaque type. */
export function comparisons<Held>(type: string, order: (a: Held, b: Held) => number): Overload[] {
  return [
    define(`.compareTo(${type}, ${type}): int`, (a: Held, b: Held) => BigInt(Math.sign(order(a, b)))),
    define(`.isLessThan(${type}, ${type}): bool`, (a: Held, b: Held) => order(a, b) < 0),
    define(`.isGreaterThan(${type}, ${type}): bool`, (a: Held, b: Held) => order(a, b) > 0),
  ];
}

/** Whether an overload takes values of these types. It does not look at a list's items, which the function itself must. */
export function accepts({ parameters }: Overload, typeNames: readonly string[]): boolean {
  return (
    parameters.length === typeNames.length &&
    parameters.every((type, index) => type.name === typeNames[index] || type.name === 'dyn' || isTypeVariable(type))
  );
}

/** Names a function as an author knows it. */
export function describeFunction(name: string): string {
  if (name === '@pairs') return 'a macro with two variables';
  if (name === '@sortByKey') return 'sortBy()';
  return name.startsWith('@type ') ? name.replace('@', 'the ') : `${name.replace(/^\./, '')}()`;
}

/** The message for a call that no overload takes. */
export function describeCall(name: string, types: readonly string[]): string {
  if (name === '@range' || name === '@pairs') return `a macro needs a list or a map, and got ${types[0]}`;
  if (name === '_&&_' || name === '_||_' || (name.startsWith('@') && name !== '@in'))
    return `an operand cannot be of type ${types.join(' with ')}`;
  if (/^\.?[a-z]/.test(name)) {
    const target = name.startsWith('.') ? types[0] : '';
    return `there is no function ${target}${name}(${types.slice(target ? 1 : 0).join(', ')})`;
  }
  return `the operator ${name.replace(/[_@]/g, '')} does not take ${types.join(' and ')}`;
}

/** For a function that must fail if a parser gave nothing. The message holds no value, which may be a password. */
export function orFail<Value>(value: Value | undefined, expected: string): Value {
  if (value === undefined) throw new Error(`a value is not ${expected}`);
  return value;
}

function unwrap(value: CelValue, { name }: Type): unknown {
  return name === 'list' ? itemsOf(value as List) : OPAQUE_TYPES.has(name) ? (value as Opaque).held : value;
}

function wrap(value: unknown, { name }: Type): CelValue {
  if (OPAQUE_TYPES.has(name)) return opaque(name, value);
  return name === 'list' ? listOf(value as CelValue[]) : (value as CelValue);
}

function charged(value: unknown, { name }: Type): unknown {
  if (name === 'list') charge((value as unknown[]).length);
  else if (name === 'string' || name === 'bytes') charge((value as string).length / 10);
  return value;
}
