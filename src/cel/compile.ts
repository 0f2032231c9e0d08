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
import { type Analysis, analyze, requireResult, wrongResult } from './analyze.js';
import { METERED } from './compile/expr.js';
import { CelCompileError } from './compile/fault.js';
import { DYN, isUnknown, type Type, typeNamed, typeOfSchema } from './compile/types.js';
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
  analysis: Analysis;
  /** It never throws. */
  evaluate: (values: Readonly<Record<string, Json | undefined>>, context?: CelContext) => CelOutcome<Value>;
}

/**
 * Throws a `CelCompileError` for what `analyze` refuses, or for a result that is not of `resultType`. If a variable has no
 * schema, the result's type may stay unknown until the expression runs, and so may those of a literal's items.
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
  const declared = new Map(Object.entries(variables).map(([name, variable]) => [name, typeOfVariable(variable)]));
  const isSchemaless = Object.values(variables).some(({ schema }) => schema === undefined);
  const analysis = analyze(expression, declared, isSchemaless);
  if (!(isSchemaless && isUnknown(analysis.type))) requireResult(analysis, [resultType]);
  // The check of a CRD compiles many rules that never run.
  let run: ((bindings: Record<string, CelValue>) => CelResult) | undefined;

  const evaluate: CelProgram<Results[Result]>['evaluate'] = (values, context = new CelContext()) => {
    const bindings = Object.create(null) as Record<string, CelValue>;
    for (const name of analysis.uses) {
      const [{ schema, isOptional }, json] = [variables[name]!, values[name]];
      const value = json === undefined ? undefined : valueOf(json, schema, context);
      if (isOptional || value !== undefined) bindings[name] = isOptional ? optionalOf(value) : value!;
    }
    const { result, undecided } = metered(context, () => (run ??= plan(environment(), analysis.tree))(bindings));
    if (undecided !== undefined) return { state: 'undecided', problem: undecided };
    if (isCelError(result))
      return { state: result.message.endsWith(MISSING) ? 'missing' : 'failed', problem: result.message };
    if (typeNameOf(result) !== resultType)
      return { state: 'failed', problem: wrongResult(typeNameOf(result), resultType) };
    return { state: 'evaluated', value: result as Results[Result] };
  };
  return { analysis, evaluate };
}

function typeOfVariable({ schema, isOptional }: CelVariable): Type {
  const type = schema === undefined ? DYN : typeOfSchema(schema);
  if (type === undefined) throw new CelCompileError('its schema has no type, so a rule cannot read the value');
  return isOptional ? typeNamed('optional', type) : type;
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
