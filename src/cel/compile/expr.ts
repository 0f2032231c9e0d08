// Makes the nodes of CEL's syntax tree, as the library's planner reads them.
import type { parse } from '@bufbuild/cel';

export type Expr = NonNullable<ReturnType<typeof parse>['expr']>;
export type ExprOf<Case extends Expr['exprKind']['case']> = Extract<Expr['exprKind'], { case: Case }>['value'];
export type Loop = Record<'iterVar' | 'accuVar', string> &
  Record<'iterRange' | 'accuInit' | 'loopCondition' | 'loopStep' | 'result', Expr>;

/** The operators that the planner evaluates itself, since they may skip an operand or absorb its error. */
export const LAZY_OPERATORS: ReadonlySet<string> = new Set(['_&&_', '_||_', '_?_:_', '@not_strictly_false']);

/** Every other call has this before its name, so that it reaches keelson's metered functions and not the library's. */
export const METERED = 'metered ';

const node = (exprKind: Expr['exprKind']): Expr => ({ $typeName: 'cel.expr.Expr', id: 0n, exprKind });

export function variable(name: string): Expr {
  return node({ case: 'identExpr', value: { $typeName: 'cel.expr.Expr.Ident', name } });
}

export function constant(value: string | number): Expr {
  const constantKind: ExprOf<'constExpr'>['constantKind'] =
    typeof value === 'string' ? { case: 'stringValue', value } : { case: 'doubleValue', value };
  return node({ case: 'constExpr', value: { $typeName: 'cel.expr.Constant', constantKind } });
}

export function list(elements: Expr[]): Expr {
  return node({ case: 'listExpr', value: { $typeName: 'cel.expr.Expr.CreateList', elements, optionalIndices: [] } });
}

/** A method's name starts with a dot, and its target is the first argument. A name that no rule can write starts with `@`. */
export function call(name: string, ...args: Expr[]): Expr {
  const planned = LAZY_OPERATORS.has(name) ? name : METERED + name;
  return node({ case: 'callExpr', value: { $typeName: 'cel.expr.Expr.Call', function: planned, args } });
}

export function loop(parts: Loop): Expr {
  return node({
    case: 'comprehensionExpr',
    value: { ...parts, $typeName: 'cel.expr.Expr.Comprehension', iterVar2: '' },
  });
}

/** Gives a value a name within `body`. CEL has no such node, but a loop over nothing does so with its accumulator. */
export function bind(name: string, value: Expr, body: Expr): Expr {
  const unused = variable(name);
  return loop({
    iterVar: '@none',
    iterRange: list([]),
    accuVar: name,
    accuInit: value,
    loopCondition: unused,
    loopStep: unused,
    result: body,
  });
}

export function textOf(expr: Expr | undefined): string | undefined {
  const literal = expr?.exprKind.case === 'constExpr' ? expr.exprKind.value.constantKind : undefined;
  return literal?.case === 'stringValue' ? literal.value : undefined;
}
