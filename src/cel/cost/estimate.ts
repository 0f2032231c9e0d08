// The server's static estimate of what a CRD's rule costs at worst. The expression is run on sizes in the place of values:
// a field is as large as its schema allows, and a loop takes a turn for each item that there could be.
import type { OpenApiSchema } from '../../schema/open-api.js';
import type { Analysis } from '../analyze.js';
import { type Expr, type ExprOf, type Loop, METERED, textOf } from '../compile/expr.js';
import type { MacroCall } from '../compile/lower.js';
import { DYN, type Type } from '../compile/types.js';
import { propertyOf } from '../values/escapes.js';
import { schemaOfProperty } from '../values/from-json.js';
import { type Operand, priceOf, type Pricing, times } from './prices.js';
import { largestSizeOf, schemaOfParts } from './sizes.js';

/** The server's estimate lies between the two, which are equal for most rules. */
export interface CostRange {
  least: number;
  most: number;
}

/**
 * Where a value is in the rule's schema. A value that a function or a literal has made is `computed`, and the server takes
 * each part of such a value for `self`. A part that then has no schema is `lost`.
 */
type Origin = OpenApiSchema | 'computed' | 'lost';

interface Sized {
  /** Of computing the value. */
  cost: number;
  origin: Origin;
  /** It is set where it does not come from the origin. */
  size?: number | undefined;
  /** The largest item of a list or a map that the rule has made. */
  itemSize?: number | undefined;
}

type Visited = Operand & { value: Sized };

const [LIST_COST, MAP_COST] = [10, 30];

/** The server takes the keys of a map to be empty. */
const KEY: OpenApiSchema = {};

const SCALAR_TYPES = new Set(['bool', 'double', 'duration', 'int', 'timestamp', 'uint']);

/** What `lower` adds to a tree. Each gives its last argument, and the server has no such call. */
const FREE_CALLS = new Set(['@charge', '@condition', '@present', '@range', '@some']);

/** For each macro with two variables, what its expansion on the server costs once, and at each turn. */
const LOOP_MACROS = new Map<string, [once: number, eachTurn: number]>([
  ['all', [1, 3]],
  ['exists', [1, 4]],
  ['existsOne', [2, 2]],
  ['exists_one', [2, 2]],
  ['transformList', [LIST_COST + 1, LIST_COST + 2]],
  ['transformMap', [MAP_COST + 1, 3]],
  ['transformMapEntry', [MAP_COST + 1, 2]],
]);

/** From this version on, the server knows the size of what `map` and `filter` give. */
const LOOP_SIZES_SINCE = 30;

/** From this version on, the server follows the sizes of the items in the lists and maps that a rule makes. */
const ITEM_SIZES_SINCE = 33;

/** `schema` is that of `self`. */
export function estimateCost(analysis: Analysis, schema: OpenApiSchema, minorVersion: number): CostRange {
  let isExact = true;
  const costWith = (between: Pricing['between']): number =>
    new Estimator(analysis, schema, { minorVersion, between }).visit(analysis.tree).cost;
  const least = costWith((low) => ((isExact = false), low));
  return { least, most: isExact ? least : costWith((_, high) => high) };
}

class Estimator {
  readonly #analysis: Analysis;
  readonly #root: OpenApiSchema;
  readonly #pricing: Pricing;
  readonly #followsItems: boolean;
  readonly #locals: [name: string, value: Sized][] = [];

  constructor(analysis: Analysis, root: OpenApiSchema, pricing: Pricing) {
    this.#analysis = analysis;
    this.#root = root;
    this.#pricing = pricing;
    this.#followsItems = pricing.minorVersion >= ITEM_SIZES_SINCE;
  }

  visit(expr: Expr): Sized {
    const macro = this.#analysis.macros.get(expr);
    if (macro !== undefined) return this.#macro(macro);
    const { case: kind, value } = expr.exprKind;
    if (kind === 'constExpr') return computed(0, sizeOfLiteral(value.constantKind.value));
    if (kind === 'listExpr') return this.#literal(LIST_COST, value.elements);
    if (kind === 'callExpr') return this.#call(value);
    if (kind !== 'identExpr') return this.#loop(value as Loop);
    const local = this.#locals.findLast(([name]) => name === value.name)?.[1];
    return { origin: this.#root, ...local, cost: 1 };
  }

  #typeOf(expr: Expr): Type {
    return this.#analysis.types.get(expr) ?? DYN;
  }

  #sizeOf({ size, origin }: Pick<Sized, 'size' | 'origin'>, type: Type): number {
    if (size !== undefined) return size;
    if (typeof origin === 'object') return largestSizeOf(origin, this.#pricing.minorVersion);
    const held = type.name === 'optional' && this.#followsItems ? type.parameters[0]! : type;
    return SCALAR_TYPES.has(held.name) ? 1 : Infinity;
  }

  #operand(expr: Expr): Visited {
    const [value, type] = [this.visit(expr), this.#typeOf(expr)];
    const item = value.origin === 'computed' ? 'lost' : this.#partOf(value.origin, schemaOfParts);
    const literal = expr.exprKind.case === 'constExpr' ? expr.exprKind.value.constantKind.value : undefined;
    return { value, type, literal, size: this.#sizeOf(value, type), itemSize: this.#sizeOf({ origin: item }, DYN) };
  }

  #partOf(origin: Origin, step: (schema: OpenApiSchema) => OpenApiSchema | undefined): Origin {
    return origin === 'computed' ? this.#root : origin === 'lost' ? 'lost' : (step(origin) ?? 'lost');
  }

  #with(locals: [name: string, value: Sized][], body: Expr): Visited {
    this.#locals.push(...locals);
    const result = this.#operand(body);
    this.#locals.length -= locals.length;
    return result;
  }

  #literal(baseCost: number, elements: readonly Expr[]): Sized {
    const items = elements.map((element) => this.#operand(element));
    const itemSize = items.reduce((largest, { size }) => Math.max(largest, size), 0);
    return { ...computed(baseCost + costOfAll(items), items.length), itemSize };
  }

  #call({ function: planned, args }: ExprOf<'callExpr'>): Sized {
    const name = planned.replace(METERED, '').replace(/^@sum .*/, '.sum');
    if (FREE_CALLS.has(name)) return this.visit(args.at(-1)!);
    // The server takes the name of a type for `self`, as it does any variable.
    if (name.startsWith('@type ')) return { cost: 1, origin: this.#root };
    if (name === '@newList') return this.#literal(LIST_COST, []);
    const operands = args.map((arg) => this.#operand(arg));
    const cost = costOfAll(operands);
    const [first, second, third] = operands as [Visited, Visited, Visited];
    switch (name) {
      case '@has':
        return computed(cost);
      case '@select': {
        const origin = this.#partOf(first.value.origin, (schema) =>
          schemaOfProperty(schema, propertyOf(textOf(args[1])!)),
        );
        return { cost: cost + Number(first.type.name === 'object' || first.type.name === 'map'), origin };
      }
      case '_[_]':
        if (first.type.name === 'optional') return computed(cost + 1);
        return {
          cost: cost + 1,
          origin: this.#partOf(first.value.origin, schemaOfParts),
          size: this.#followsItems ? first.value.itemSize : undefined,
        };
      case '_&&_':
      case '_||_':
        return computed(cost);
      case '_?_:_': {
        const branch = Math.max(second.value.cost, third.value.cost);
        return {
          ...computed(first.value.cost + branch, Math.max(second.size, third.size)),
          itemSize: largestItem(second.value, third.value),
        };
      }
      case '@append':
        return { ...computed(cost + LIST_COST + 1, first.size + 1), itemSize: second.size };
      case '@pair':
      case '@optionalPair':
        return computed(cost, second.size);
      case '@mapOf':
        return { ...first.value, cost: cost + MAP_COST - LIST_COST };
    }
    if (name === 'dyn' && this.#followsItems)
      return { ...computed(cost + 1, first.size), itemSize: first.value.itemSize };
    const price = priceOf(name, operands, this.#pricing);
    return {
      ...computed(cost + price.cost, price.size),
      itemSize: name === '_+_' ? largestItem(first.value, second.value) : undefined,
    };
  }

  #loop({ iterVar, iterRange, accuVar, accuInit, loopCondition, loopStep, result }: Loop): Sized {
    // Only the binding that `lower` puts around the whole tree has no loop.
    if (iterVar === '@none') return this.visit(result);
    const [range, initial] = [this.#operand(rangeIn(iterRange)), this.visit(accuInit)];
    const accumulator: [string, Sized] = [accuVar, this.#followsItems ? initial : computed(0)];
    const locals: [string, Sized][] = [
      accumulator,
      [iterVar, this.#turnsOf(range)[range.type.name === 'list' ? 1 : 0]],
    ];
    const [condition, step] = [this.#with(locals, loopCondition), this.#with(locals, loopStep)];
    const cost =
      range.value.cost +
      initial.cost +
      times(range.size, costOfAll([condition, step])) +
      this.#with([accumulator], result).value.cost;
    if (this.#pricing.minorVersion < LOOP_SIZES_SINCE) return computed(cost);
    // The accumulator of `map` and `filter` is a list, and that of the other macros a constant.
    const isList = accuInit.exprKind.case !== 'constExpr';
    return { ...computed(cost, isList || !this.#followsItems ? range.size : 1), itemSize: step.value.itemSize };
  }

  /** What a loop's variables stand for: the key or index, and the value. */
  #turnsOf({ value: { origin }, type }: Visited): [Sized, Sized] {
    if (type.name === 'dyn' && !this.#followsItems) return [computed(0), computed(0)];
    const key = this.#partOf(origin, (schema) => (schema.type === 'object' && schemaOfParts(schema) ? KEY : undefined));
    return [from(key), from(this.#partOf(origin, schemaOfParts))];
  }

  #macro({ name, target, variables, bodies }: MacroCall): Sized {
    const operand = this.#operand(target);
    const { cost } = operand.value;
    if (name === 'or' || name === 'orValue') return computed(cost + 1 + this.visit(bodies[0]!).cost);
    if (name === 'optMap' || name === 'optFlatMap') {
      // The server computes the target twice, and binds the variable in a loop over an empty list.
      const body = this.#with([[variables[0]!, from(this.#followsItems ? 'computed' : this.#root)]], bodies[0]!);
      return computed(2 * cost + LIST_COST + (name === 'optMap' ? 3 : 2) + body.value.cost);
    }
    // That leaves `sortBy`, which no server that keelson knows takes in a new rule.
    if (!LOOP_MACROS.has(name)) return computed(this.#pricing.between(cost, Infinity), operand.size);
    const [once, eachTurn] = LOOP_MACROS.get(name)!;
    const turns = this.#turnsOf(operand);
    const parts = bodies.map((body) =>
      this.#with(
        variables.map((each, index) => [each, turns[index]!]),
        body,
      ),
    );
    const total = cost + once + times(operand.size, eachTurn + costOfAll(parts));
    if (!name.startsWith('transform')) return computed(total, 1);
    return { ...computed(total, operand.size), itemSize: name === 'transformList' ? parts.at(-1)!.size : undefined };
  }
}

function computed(cost: number, size?: number): Sized {
  return { cost, origin: 'computed', size };
}

function from(origin: Origin): Sized {
  return { cost: 0, origin };
}

function costOfAll(operands: readonly { value: Sized }[]): number {
  return operands.reduce((sum, { value }) => sum + value.cost, 0);
}

function largestItem({ itemSize: a }: Sized, { itemSize: b }: Sized): number | undefined {
  return a === undefined || b === undefined ? undefined : Math.max(a, b);
}

function sizeOfLiteral(value: unknown): number {
  return typeof value === 'string' ? Array.from(value).length : value instanceof Uint8Array ? value.length : 1;
}

/** What a loop runs over, without the call that `lower` puts around it. */
function rangeIn({ exprKind }: Expr): Expr {
  return (exprKind.value as ExprOf<'callExpr'>).args[0]!;
}
