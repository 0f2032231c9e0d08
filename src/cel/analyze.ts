// What is known of an expression before it runs. Like all of `cel/`, this loads a large library: reach it through `import()`.
import { type Checked, checkTypes } from './compile/check-types.js';
import { CelCompileError } from './compile/fault.js';
import { lower, type Lowered } from './compile/lower.js';
import { parseExpression } from './compile/parse.js';
import { formatType, isUnknown, type Type } from './compile/types.js';
import { FUNCTIONS } from './library/functions.js';

export type Analysis = Lowered & Checked;

/**
 * Throws a `CelCompileError` for bad syntax, an unknown variable, function or field, or operands of the wrong types. It knows
 * the functions of every version of Kubernetes up to 1.34. `mayMixDyn` lets a literal such as `[self.a, 1]` pass, which the server does not.
 */
export function analyze(
  expression: string,
  variables: ReadonlyMap<string, Type>,
  mayMixDyn: boolean = false,
): Analysis {
  const lowered = lower(parseExpression(expression), (name) => FUNCTIONS.has(name));
  return { ...lowered, ...checkTypes(lowered.tree, variables, mayMixDyn) };
}

/** Throws a `CelCompileError` unless the result has one of these types. As on the server, `dyn` is none of them. */
export function requireResult({ type }: Analysis, typeNames: readonly string[]): void {
  if (typeNames.includes(type.name)) return;
  const advice = typeNames[0] === 'bool' ? 'compare it with true' : 'pass it to string()';
  throw new CelCompileError(
    wrongResult(formatType(type), typeNames.join(' or ')) + (isUnknown(type) ? `; ${advice}` : ''),
  );
}

export function wrongResult(type: string, expected: string): string {
  return `its result is of type ${type}, and must be a ${expected}`;
}
