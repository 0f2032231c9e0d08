// Rewrites a parsed expression into the few forms that the library's planner evaluates as the server does: constants,
// variables, list literals, lazy operators and loops. All else becomes a call of a function in `library/`, and each loop
// pays for its body at every turn.
import { bind, call, constant, type Expr, type ExprOf, list, type Loop, loop, variable } from './expr.js';
import { CelCompileError } from './fault.js';
import { type Macro, MACROS } from './macros.js';
import { nameOf, OPTIONAL_MARK, parseTemplate, tooDeep } from './parse.js';

/** A chain such as `a + b + c` nests too. */
const MAX_DEPTH = 400;

/** What the server charges for a literal, beyond its parts. */
const [LIST_COST, MAP_COST] = [10, 30];

/** The parts of a macro's call, by their names in its template. */
type Holes = ReadonlyMap<string, () => Expr>;

/** A call of a macro in `macros.ts`, with its parts lowered. `bodies` are the arguments after the variables. */
export interface MacroCall {
  name: string;
  target: Expr;
  variables: readonly string[];
  bodies: readonly Expr[];
}

export interface Lowered {
  tree: Expr;
  /** The call that each expansion in the tree stands for. */
  macros: ReadonlyMap<Expr, MacroCall>;
}

/** `isDeclared` tells whether a dotted name, such as `sets.contains`, is that of a function or a type. */
export function lower(parsed: Expr, isDeclared: (name: string) => boolean): Lowered {
  const lowering = new Lowering(isDeclared);
  return { tree: lowering.charged(parsed), macros: lowering.macros };
}

class Lowering {
  readonly macros = new Map<Expr, MacroCall>();
  readonly #isDeclared: (name: string) => boolean;
  #holes: Holes | undefined;
  #cost = 0;
  #depth = 0;

  constructor(isDeclared: (name: string) => boolean) {
    this.#isDeclared = isDeclared;
  }

  charged(parsed: Expr): Expr {
    const lowered = this.#lower(parsed);
    return bind('@paid', call('@charge', constant(this.#cost), constant(0)), lowered);
  }

  #lower(expr: Expr): Expr {
    if (++this.#depth > MAX_DEPTH) throw tooDeep();
    this.#cost++;
    const lowered = this.#lowerNode(expr);
    this.#depth--;
    return lowered;
  }

  #lowerNode(expr: Expr): Expr {
    const { case: kind, value } = expr.exprKind;
    const dottedName = dottedNameOf(expr);
    if (dottedName !== undefined && this.#isDeclared(`@type ${dottedName}`)) return call(`@type ${dottedName}`);
    switch (kind) {
      case 'identExpr':
        if (dottedName === OPTIONAL_MARK) throw new CelCompileError('an argument cannot start with "?"');
        return this.#holes?.get(dottedName!)?.() ?? variable(dottedName!);
      case 'selectExpr':
        return this.#select(value);
      case 'callExpr':
        return value.target === undefined ? this.#function(value) : this.#method(value, value.target);
      case 'listExpr':
        this.#cost += LIST_COST;
        return this.#items(value.elements, (element) => this.#lower(element));
      case 'structExpr':
        return this.#map(value);
      case 'comprehensionExpr':
        return this.#loop(value as Loop);
      default:
        return inRange(expr);
    }
  }

  #select({ operand, field, testOnly }: ExprOf<'selectExpr'>): Expr {
    const name = nameOf(field);
    const isOptional = name.startsWith('?');
    if (testOnly && isOptional) throw new CelCompileError('has() cannot test an optional field');
    const operator = testOnly ? '@has' : isOptional ? '@selectOptional' : '@select';
    return call(operator, this.#lower(operand!), constant(name.slice(Number(isOptional))));
  }

  #function({ function: spelled, args }: ExprOf<'callExpr'>): Expr {
    // Only the name of an operator, such as `_+_`, is not respelled.
    const name = /^\.?\w+$/.test(spelled) ? nameOf(spelled).replace(/^\./, '') : spelled;
    const [first, second] = args as [Expr, Expr];
    if (name === 'has') throw new CelCompileError('has() takes one field, as in has(self.name)');
    if (name === '@let') return bind('@it', this.#lower(first), this.#lower(second));
    const optionalKey = name === '_[_]' ? optionalPartOf(second) : undefined;
    if (optionalKey !== undefined) return call('_[?_]', this.#lower(first), this.#lower(optionalKey));
    // The library expands `map` and `filter` to `@result + [item]`, which would copy the result at each turn.
    if (name === '_+_' && dottedNameOf(first) === '@result' && second.exprKind.case === 'listExpr') {
      this.#cost += LIST_COST + 2;
      return call('@append', first, this.#lower(second.exprKind.value.elements[0]!));
    }
    return call(name, ...args.map((arg) => this.#lower(arg)));
  }

  #method({ function: spelled, args }: ExprOf<'callExpr'>, target: Expr): Expr {
    const name = nameOf(spelled);
    if (name.startsWith('?')) throw new CelCompileError('a method cannot be called with ".?"');
    const macro = MACROS.get(`${name}/${args.length}`);
    if (macro !== undefined) return this.#macro(name, macro, target, args);
    if (/^(?:all|exists|exists_one|map|filter)$/.test(name) && args.length === 2) throw needsVariable(name);
    const qualified = `${dottedNameOf(target)}.${name}`;
    const isQualified = this.#isDeclared(qualified);
    const operands = (isQualified ? args : [target, ...args]).map((arg) => this.#lower(arg));
    return call(isQualified ? qualified : `.${name}`, ...operands);
  }

  #macro(name: string, { variables, template }: Macro, target: Expr, args: Expr[]): Expr {
    const names = args.slice(0, variables).map((arg) => (arg.exprKind.case === 'identExpr' ? dottedNameOf(arg)! : ''));
    if (names.includes('') || new Set(names).size < variables) throw needsVariable(name);
    const it = variable('@it');
    const values = variables === 2 ? [call('@key', it), call('@value', it)] : [it];
    const parts: Expr[] = [];
    const withVariables = (index: number) => (): Expr => {
      parts[index] = this.#within(undefined, args[variables + index - 1]!);
      return names.reduceRight((body, each, at) => bind(each, values[at]!, body), parts[index]);
    };
    const holes: Holes = new Map([
      ['@target', () => (parts[0] = this.#within(undefined, target))],
      ['@first', withVariables(1)],
      ['@second', withVariables(2)],
    ]);
    const expansion = this.#within(holes, parseTemplate(template));
    this.macros.set(expansion, { name, target: parts[0]!, variables: names, bodies: parts.slice(1) });
    return expansion;
  }

  #within(holes: Holes | undefined, expr: Expr): Expr {
    const outer = this.#holes;
    this.#holes = holes;
    const lowered = this.#lower(expr);
    this.#holes = outer;
    return lowered;
  }

  /** The list of a literal's items. `make` lowers one, and gives an optional for one that was marked with `?`. */
  #items(elements: Expr[], make: (element: Expr, index: number, isOptional: boolean) => Expr): Expr {
    const marked = elements.map(optionalPartOf);
    const items = elements.map((element, index) => make(marked[index] ?? element, index, marked[index] !== undefined));
    if (marked.every((part) => part === undefined)) return list(items);
    return call('@present', list(items.map((item, index) => (marked[index] ? item : call('@some', item)))));
  }

  #map({ messageName, entries }: ExprOf<'structExpr'>): Expr {
    if (messageName !== '') throw new CelCompileError(`keelson cannot construct a ${messageName}`, false);
    this.#cost += MAP_COST;
    const keys = entries.map(({ keyKind }) => keyKind.value as Expr);
    const pairs = this.#items(keys, (key, index, isOptional) =>
      call(isOptional ? '@optionalPair' : '@pair', this.#lower(key), this.#lower(entries[index]!.value!)),
    );
    return call('@mapOf', pairs);
  }

  #loop({ iterVar, iterRange, accuVar, accuInit, loopCondition, loopStep, result }: Loop): Expr {
    const range = call('@range', this.#lower(iterRange));
    const before = this.#cost;
    const [condition, step] = [this.#lower(loopCondition), this.#lower(loopStep)];
    return loop({
      iterVar: nameOf(iterVar),
      iterRange: range,
      accuVar,
      accuInit: accuInit.exprKind.case === 'listExpr' ? call('@newList') : accuInit,
      loopCondition: call('@charge', constant(this.#cost - before), condition),
      loopStep: step,
      result: this.#lower(result),
    });
  }
}

/** The name that a variable, or a chain of at most three plain selections, spells. */
function dottedNameOf({ exprKind }: Expr, parts: number = 3): string | undefined {
  if (exprKind.case === 'identExpr') return nameOf(exprKind.value.name).replace(/^\./, '');
  if (exprKind.case !== 'selectExpr' || exprKind.value.testOnly || parts === 1) return undefined;
  const start = dottedNameOf(exprKind.value.operand!, parts - 1);
  return start && `${start}.${nameOf(exprKind.value.field)}`;
}

/** The `a` of an item or a key that was written as `?a`. */
function optionalPartOf({ exprKind }: Expr): Expr | undefined {
  if (exprKind.case !== 'callExpr' || exprKind.value.function !== '_?_:_') return undefined;
  const [mark, , part] = exprKind.value.args;
  return dottedNameOf(mark!) === OPTIONAL_MARK ? part : undefined;
}

function inRange(literal: Expr): Expr {
  const { case: kind, value } = (literal.exprKind.value as ExprOf<'constExpr'>).constantKind;
  const overflows =
    (kind === 'int64Value' && BigInt.asIntN(64, value) !== value) ||
    (kind === 'uint64Value' && BigInt.asUintN(64, value) !== value) ||
    (kind === 'doubleValue' && !Number.isFinite(value));
  if (overflows) throw new CelCompileError('a number does not fit in 64 bits');
  return literal;
}

function needsVariable(macro: string): CelCompileError {
  return new CelCompileError(`${macro}() must start with a new name for each of its variables`);
}
