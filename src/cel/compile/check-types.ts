// Checks the names and types of a lowered expression, which the library cannot do. What it refuses counts as the server's
// verdict, so where it cannot follow cel-go's checker it must be the more lenient.
import { messageOf } from '../../core/errors.js';
import { didYouMean } from '../../core/suggest.js';
import { CelContext, metered } from '../context.js';
import { FUNCTIONS } from '../library/functions.js';
import { describeCall, type Overload } from '../library/overload.js';
import { fieldOf, propertyOf } from '../values/escapes.js';
import { schemaOfProperty } from '../values/from-json.js';
import { call, type Expr, type ExprOf, type Loop, METERED } from './expr.js';
import { CelCompileError } from './fault.js';
import { tooDeep } from './parse.js';
import {
  commonType,
  DYN,
  fits,
  formatType,
  isUnknown,
  substitute,
  type Type,
  typeNamed,
  typeOfSchema,
  UNBOUND,
} from './types.js';

/** A type such as `pair<T, T>` doubles at each step of a short rule. */
const MAX_TYPE_SIZE = 1000;

const TYPE_NAMES = new Set(['bool', 'bytes', 'double', 'int', 'list', 'map', 'null_type', 'string', 'type', 'uint']);

/** Gives the expression's type, and the variables that it reads. Where types allow or need it, it changes a call. */
export function checkTypes(expr: Expr, variables: ReadonlyMap<string, Type>): { type: Type; used: Set<string> } {
  const checker = new Checker(variables);
  return { type: checker.typeOf(expr), used: checker.used };
}

class Checker {
  readonly used = new Set<string>();
  readonly #variables: ReadonlyMap<string, Type>;
  readonly #locals: [name: string, type: Type][] = [];
  readonly #context = new CelContext();

  constructor(variables: ReadonlyMap<string, Type>) {
    this.#variables = variables;
  }

  typeOf({ exprKind: { case: kind, value } }: Expr): Type {
    if (kind === 'identExpr') return this.#variable(value.name);
    if (kind === 'constExpr') return typeNamed(value.constantKind.case!.replace(/(?:64)?Value$/, ''));
    if (kind === 'listExpr') return typeNamed('list', typeOfItems(value.elements.map((each) => this.typeOf(each))));
    return kind === 'callExpr' ? limited(this.#call(value)) : this.#loop(value as Loop);
  }

  #variable(name: string): Type {
    const local = this.#locals.findLast(([each]) => each === name)?.[1];
    if (local === undefined && this.#variables.has(name)) this.used.add(name);
    const type = local ?? this.#variables.get(name) ?? (TYPE_NAMES.has(name) ? typeNamed('type') : undefined);
    if (type !== undefined) return type;
    const known = [...this.#variables.keys(), ...this.#locals.map(([each]) => each)].filter(isWritable);
    throw new CelCompileError(`there is no variable "${name}"${didYouMean(name, known)}`);
  }

  #loop({ iterVar, iterRange, accuVar, accuInit, loopCondition, loopStep, result }: Loop): Type {
    const [range, initial] = [this.typeOf(iterRange), this.typeOf(accuInit)];
    this.#locals.push([accuVar, initial], [iterVar, range.parameters[0] ?? DYN]);
    this.typeOf(loopCondition);
    this.#locals.splice(-2, 2, [accuVar, this.typeOf(loopStep)]);
    const type = this.typeOf(result);
    this.#locals.pop();
    return type;
  }

  #call(node: ExprOf<'callExpr'>): Type {
    const [name, args] = [node.function.replace(METERED, ''), node.args];
    // A format's arguments are the one list whose items may differ in type.
    const isFormat = name === '.format' && args[1]?.exprKind.case === 'listExpr';
    const types = args.map((arg, index) => (isFormat && index === 1 ? this.#mixedList(arg) : this.typeOf(arg)));
    if (['@select', '@selectOptional', '@has'].includes(name))
      return typeOfSelection(name, types[0]!, textOf(args[1])!);

    const overloads = FUNCTIONS.get(name);
    if (overloads === undefined) throw unknownFunction(name);
    const results = overloads.flatMap(({ parameters, result }) => {
      const bindings = new Map<string, Type>();
      const isMatch =
        parameters.length === types.length && types.every((type, at) => fits(type, parameters[at]!, bindings));
      return isMatch ? [substitute(result, bindings)] : [];
    });
    if (results.length === 0) throw new CelCompileError(describeCall(name, types.map(formatType)));
    this.#checkLiteral(name, overloads, args.at(-1));
    if (name === '.sum' && results.length === 1) node.function = `${METERED}@sum ${results[0]!.name}`;
    // The planner would fail on a condition that is no bool too, but at no cost.
    const conditions = name === '_?_:_' ? 1 : name === '_&&_' || name === '_||_' ? 2 : 0;
    for (let at = 0; at < conditions; at++) if (isUnknown(types[at]!)) args[at] = call('@condition', args[at]!);
    return results.reduce((a, b) => commonType(a, b) ?? DYN);
  }

  #mixedList({ exprKind }: Expr): Type {
    for (const element of (exprKind.value as ExprOf<'listExpr'>).elements) this.typeOf(element);
    return typeNamed('list', DYN);
  }

  /** The server refuses a constant that is no regular expression, duration or timestamp. */
  #checkLiteral(name: string, overloads: readonly Overload[], last: Expr | undefined): void {
    const text = textOf(last);
    if (text === undefined || !/^\.?(?:matches|find|findAll|duration|timestamp)$/.test(name)) return;
    const overload = overloads.find((each) => each.parameters.every((type) => type.name === 'string'))!;
    const { result: problem, undecided } = metered(this.#context, () => {
      try {
        return void overload.call(overload.parameters.length === 1 ? [text] : ['', text]);
      } catch (error) {
        return messageOf(error);
      }
    });
    if (problem !== undefined) throw new CelCompileError(undecided ?? problem, undecided === undefined);
  }
}

function typeOfItems(types: readonly Type[]): Type {
  return types.reduce((a, b) => {
    const common = commonType(a, b);
    if (common !== undefined) return common;
    throw new CelCompileError(`a literal mixes ${formatType(a)} and ${formatType(b)}; wrap each value in dyn()`);
  }, UNBOUND);
}

function typeOfSelection(operator: string, operand: Type, field: string): Type {
  const isOptional = operand.name === 'optional';
  const type = typeOfField(isOptional ? operand.parameters[0]! : operand, field);
  if (operator === '@has') return typeNamed('bool');
  return isOptional || operator === '@selectOptional' ? typeNamed('optional', type) : type;
}

function typeOfField(holder: Type, field: string): Type {
  if (isUnknown(holder)) return DYN;
  if (holder.name === 'map') return holder.parameters[1]!;
  if (holder.schema === undefined)
    throw new CelCompileError(`a value of type ${formatType(holder)} has no field "${field}"`);
  const schema = schemaOfProperty(holder.schema, propertyOf(field));
  const type = schema && typeOfSchema(schema);
  if (type !== undefined) return type;
  if (schema !== undefined) throw new CelCompileError(`the field "${field}" has no type, so a rule cannot read it`);
  const known = Object.keys(holder.schema.properties ?? {}).map(fieldOf);
  throw new CelCompileError(`the schema has no field "${field}"${didYouMean(field, known)}`);
}

function unknownFunction(name: string): CelCompileError {
  const isMethod = name.startsWith('.');
  const others = [...FUNCTIONS.keys()].filter((each) => each.startsWith('.') === isMethod);
  const bare = (each: string): string => each.replace(/^\./, '');
  const advice = didYouMean(bare(name), others.map(bare).filter(isWritable));
  return new CelCompileError(`there is no ${isMethod ? 'method' : 'function'} "${bare(name)}"${advice}`);
}

function limited(type: Type): Type {
  const parts = [type];
  for (const part of parts) if (parts.push(...part.parameters) > MAX_TYPE_SIZE) throw tooDeep();
  return type;
}

function isWritable(name: string): boolean {
  return /^[\w.]+$/.test(name);
}

function textOf(expr: Expr | undefined): string | undefined {
  const constant = expr?.exprKind.case === 'constExpr' ? expr.exprKind.value.constantKind : undefined;
  return constant?.case === 'stringValue' ? constant.value : undefined;
}
