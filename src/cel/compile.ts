// Kubernetes' CEL: compile an expression once, and evaluate it on many objects. Like all of `cel/`, this loads a large
// library: reach it through `import()`.
import {
  celEnv,
  type CelEnv,
  celFunc,
  type CelResult,
  CelScalar,
  type CelValue,
  isCelError,
  plan,
} from '@bufbuild/cel';

import type { Json } from '../core/json/data.js';
import type { OpenApiSchema } from '../schema/open-api.js';
import { checkTypes } from './compile/check-types.js';
import { METERED } from './compile/expr.js';
import { CelCompileError } from './compile/fault.js';
import { lower } from './compile/lower.js';
import { parseExpression } from './compile/parse.js';
import { DYN, formatType, isUnknown, type Type, typeNamed, typeOfSchema } from './compile/types.js';
import { CelContext, metered } from './context.js';
import { callFunction, FUNCTIONS } from './library/functions.js';
import { MISSING } from './library/operators.js';
import { valueOf } from './values/from-json.js';
import { optionalOf, typeNameOf } from './values/values.js';

export { CelCompileError, CelContext };

export interface CelVariable {
  /** It gives the variable's fields their types. With none, any field may be named, and has the type of its JSON. */
  schema?: OpenApiSchema | undefined;
  /** The variable is a CEL optional, which is empty where no value is given. */
  isOptional?: boolean | undefined;
}

interface Results {
  bool: boolean;
  string: string;
}

/**
 * `missing` is the error of reading a field, a key or an index that is absent, and `failed` is any other that the server
 * would hit too. `undecided` means that keelson gave up, as at its cost limit. No `problem` holds a value of the object's.
 */
export type CelOutcome<Value> =
  | { state: 'evaluated'; value: Value }
  | { state: 'missing' | 'failed' | 'undecided'; problem: string };

export interface CelProgram<Value> {
  /** The variables that the expression reads. */
  uses: ReadonlySet<string>;
  /** It never throws. */
  evaluate: (values: Readonly<Record<string, Json | undefined>>, context?: CelContext) => CelOutcome<Value>;
}

/**
 * Throws a `CelCompileError` for bad syntax, an unknown variable, function or field, operands of the wrong types, or a result
 * that cannot be of `resultType`. It has the functions of every version of Kubernetes up to 1.34.
 *
 * @example
 * const isReady = compileCel('self.status.phase == "Running"', 'bool', { self: {} });
 * isReady.evaluate({ self: pod }); // { state: 'evaluated', value: true }
 */
export function compileCel<Result extends keyof Results>(
  expression: string,
  resultType: Result,
  variables: Readonly<Record<string, CelVariable>>,
): CelProgram<Results[Result]> {
  const lowered = lower(parseExpression(expression), (name) => FUNCTIONS.has(name));
  const declared = new Map(Object.entries(variables).map(([name, variable]) => [name, typeOfVariable(variable)]));
  const { type, used } = checkTypes(lowered, declared);
  if (type.name !== resultType && !isUnknown(type))
    throw new CelCompileError(wrongResult(formatType(type), resultType));
  // The check of a CRD compiles many rules that never run.
  let run: ((bindings: Record<string, CelValue>) => CelResult) | undefined;

  const evaluate: CelProgram<Results[Result]>['evaluate'] = (values, context = new CelContext()) => {
    const bindings = Object.create(null) as Record<string, CelValue>;
    for (const name of used) {
      const [{ schema, isOptional }, json] = [variables[name]!, values[name]];
      const value = json === undefined ? undefined : valueOf(json, schema, context);
      if (isOptional || value !== undefined) bindings[name] = isOptional ? optionalOf(value) : value!;
    }
    const { result, undecided } = metered(context, () => (run ??= plan(environment(), lowered))(bindings));
    if (undecided !== undefined) return { state: 'undecided', problem: undecided };
    if (isCelError(result))
      return { state: result.message.startsWith(MISSING) ? 'missing' : 'failed', problem: result.message };
    if (typeNameOf(result) !== resultType)
      return { state: 'failed', problem: wrongResult(typeNameOf(result), resultType) };
    return { state: 'evaluated', value: result as Results[Result] };
  };
  return { uses: used, evaluate };
}

function typeOfVariable({ schema, isOptional }: CelVariable): Type {
  const type = schema === undefined ? DYN : typeOfSchema(schema);
  if (type === undefined) throw new CelCompileError('its schema has no type, so a rule cannot read the value');
  return isOptional ? typeNamed('optional', type) : type;
}

function wrongResult(type: string, expected: string): string {
  return `its result is of type ${type}, and must be a ${expected}`;
}

let shared: CelEnv | undefined;

/** Gives the planner one function for each name and number of arguments. `callFunction` chooses among the overloads. */
function environment(): CelEnv {
  return (shared ??= celEnv({
    funcs: [...FUNCTIONS].flatMap(([name, overloads]) =>
      Array.from(new Set(overloads.map(({ parameters }) => parameters.length)), (length) =>
        celFunc(
          METERED + name,
          Array.from({ length }, () => CelScalar.DYN),
          CelScalar.DYN,
          (...args) => callFunction(name, args),
        ),
      ),
    ),
  }));
}
