// Checks the names and types of a lowered expression, which the library cannot do. What it refuses counts as the server's
// verdict, so where it cannot follow cel-go's checker it must be the more lenient.
import { messageOf } from '../../core/errors.js';
import { didYouMean } from '../../core/suggest.js';
import { CelContext, metered } from '../context.js';
import { FUNCTIONS } from '../library/functions.js';
import { describeCall, describeFunction, type Overload } from '../library/overload.js';
import { fieldOf, isReservedWord, propertyOf } from '../values/escapes.js';
import { schemaOfProperty } from '../values/from-json.js';
import { call, type Expr, type ExprOf, type Loop, METERED, textOf } from './expr.js';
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

/** From this version on, a new rule may write `self.namespace` for `self.__namespace__`. */
const PLAIN_RESERVED_WORDS_SINCE = 32;

export interface Checked {
  /** The type of the result. */
  type: Type;
  /** The type of each part of the tree. */
  types: ReadonlyMap<Expr, Type>;
  /** The variables that the expression reads. */
  uses: ReadonlySet<string>;
  /** The newest thing that the expression uses, and the minor version of Kubernetes from which a new expression may. */
  newest: { feature: string; since: number };
}

/**
 * Throws a `CelCompileError`. Where types allow or need it, it changes a call. The server does not let a literal mix `dyn` with
 * another type; `mayMixDyn` does.
 */
export function checkTypes(expr: Expr, variables: ReadonlyMap<string, Type>, mayMixDyn: boolean): Checked {
  const checker = new Checker(variables, mayMixDyn);
  return { type: checker.typeOf(expr), types: checker.types, uses: checker.used, newest: checker.newest };
}

class Checker {
  readonly used = new Set<string>();
  readonly types = new Map<Expr, Type>();
  newest = { feature: 'CEL', since: 0 };
  readonly #variables: ReadonlyMap<string, Type>;
  readonly #locals: [name: string, type: Type][] = [];
  readonly #context = new CelContext();
  readonly #mayMixDyn: boolean;
  /** Anywhere inside a call of `format`, the items of a literal may differ in type. */
  #enclosingFormats = 0;

  constructor(variables: ReadonlyMap<string, Type>, mayMixDyn: boolean) {
    this.#mayMixDyn = mayMixDyn;
    this.#variables = variables;
  }

  typeOf(expr: Expr): Type {
    const type = this.#infer(expr);
    this.types.set(expr, type);
    return type;
  }

  #note(feature: string, since: number): void {
    if (since > this.newest.since) this.newest = { feature, since };
  }

  #infer({ exprKind: { case: kind, value } }: Expr): Type {
    if (kind === 'identExpr') return this.#variable(value.name);
    if (kind === 'constExpr') return typeNamed(value.constantKind.case!.replace(/(?:64)?Value$/, ''));
    if (kind === 'listExpr') return typeNamed('list', this.#items(value.elements));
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
    const isFormat = name === '.format';
    if (isFormat) this.#enclosingFormats++;
    const types = args.map((arg) => this.typeOf(arg));
    if (isFormat) this.#enclosingFormats--;
    if (['@select', '@selectOptional', '@has'].includes(name))
      return this.#selection(name, types[0]!, textOf(args[1])!);
    if (name === '@asOptional') return typeAsOptional(types[0]!);

    const overloads = FUNCTIONS.get(name);
    if (overloads === undefined) throw unknownFunction(name);
    // A `dyn` leaves the type variables open, save that a loop over it has items of type `dyn`.
    const open = name === '@range' || name === '@pairs' ? DYN : UNBOUND;
    const matches = overloads.flatMap(({ parameters, result, since = 0 }) => {
      const bindings = new Map<string, Type>();
      const isMatch =
        parameters.length === types.length && types.every((type, at) => fits(type, parameters[at]!, bindings));
      return isMatch ? [{ result: substitute(result, bindings, open), since }] : [];
    });
    const results = matches.map(({ result }) => result);
    if (results.length === 0) throw new CelCompileError(describeCall(name, types.map(formatType)));
    this.#note(describeFunction(name), Math.min(...matches.map(({ since }) => since)));
    this.#checkLiteral(name, overloads, args.at(-1));
    if (name === '.sum' && results.length === 1) node.function = `${METERED}@sum ${results[0]!.name}`;
    // The planner would fail on a condition that is no bool too, but at no cost.
    const conditions = name === '_?_:_' ? 1 : name === '_&&_' || name === '_||_' ? 2 : 0;
    for (let at = 0; at < conditions; at++) if (isUnknown(types[at]!)) args[at] = call('@condition', args[at]!);
    return results.reduce((a, b) => (a.name === b.name ? commonType(a, b) : undefined) ?? DYN);
  }

  #selection(operator: string, operand: Type, field: string): Type {
    const isOptional = operand.name === 'optional';
    const holder = isOptional ? operand.parameters[0]! : operand;
    const type = typeOfField(holder, field);
    if (holder.schema !== undefined && isReservedWord(field))
      this.#note(`"${field}" in the place of "__${field}__"`, PLAIN_RESERVED_WORDS_SINCE);
    if (operator === '@has' && holder.name === 'Authorizer')
      throw new CelCompileError('has() cannot test the authorizer');
    if (operator === '@has') return typeNamed('bool');
    return isOptional || operator === '@selectOptional' ? typeNamed('optional', type) : type;
  }

  #items(elements: readonly Expr[]): Type {
    return elements.reduce((earlier: Type, element) => {
      const type = this.typeOf(element);
      const common = commonType(earlier, type);
      if (this.#enclosingFormats > 0) return common ?? mixedType(earlier, type);
      if (common !== undefined && (this.#mayMixDyn || !mixesDyn(earlier, type))) return common;
      const [a, b] = [earlier, type].map((each) => formatType(each).replace(/^pair/, 'map'));
      throw new CelCompileError(`a literal mixes ${a} and ${b}; convert one, or wrap each value in dyn()`);
    }, UNBOUND);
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

function mixesDyn(a: Type, b: Type): boolean {
  if (a.name === 'unbound' || b.name === 'unbound') return false;
  if (a.name !== b.name) return a.name === 'dyn' || b.name === 'dyn';
  return a.parameters.some((each, index) => mixesDyn(each, b.parameters[index]!));
}

/** The type of items that have none in common. A map's entries stay pairs. */
function mixedType(a: Type, b: Type): Type {
  return a.name === b.name && a.parameters.length > 0 ? typeNamed(a.name, ...a.parameters.map(() => DYN)) : DYN;
}

/** The target of `orValue`. For a `dyn`, the result has the type of the argument. */
function typeAsOptional(target: Type): Type {
  if (target.name === 'optional') return target;
  if (isUnknown(target) || target.name === 'null') return typeNamed('optional', UNBOUND);
  throw new CelCompileError(`orValue() needs an optional, such as self.?name, and got ${formatType(target)}`);
}

function typeOfField(holder: Type, field: string): Type {
  if (isUnknown(holder)) return DYN;
  if (holder.name === 'map') return holder.parameters[1]!;
  if (holder.fields?.has(field)) return holder.fields.get(field)!;
  if (holder.fields)
    throw new CelCompileError(`there is no field "${field}"${didYouMean(field, [...holder.fields.keys()])}`);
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
