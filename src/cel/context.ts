// The cost limit, and what else the evaluations on one object share.
import type { CelValue } from '@bufbuild/cel';

import type { GoRegExp } from '../core/formats/go-regexp.js';
import type { OpenApiSchema } from '../schema/open-api.js';

/**
 * The server's limits for one evaluation and for one object. keelson's charges are meant to be no lower than the server's,
 * so that a rule which the server would stop for its cost does not pass here.
 */
const [EVALUATION_LIMIT, OBJECT_LIMIT] = [1_000_000, 10_000_000];

/** Give one to all evaluations on one object, which must not change meanwhile. They then share a budget. */
export class CelContext {
  remaining: number = OBJECT_LIMIT;
  /** The CEL values that the object's lists and mappings have already become. */
  readonly converted: Map<object, { schema: OpenApiSchema | undefined; value: CelValue }> = new Map();
  /** The regular expressions whose compilation has been paid for. */
  readonly patterns: Map<string, GoRegExp> = new Map();
}

interface Evaluation {
  context: CelContext;
  remaining: number;
  /** Why keelson has given up. An error would not do, since `error || true` is true in CEL. */
  undecided?: string;
}

/** The library passes its functions nothing but their arguments. An evaluation is synchronous, so one variable is enough. */
let current: Evaluation;

/** Runs an evaluation under the limits. If `undecided` is set, the result means nothing. */
export function metered<Result>(context: CelContext, run: () => Result): { result: Result; undecided?: string } {
  const budget = Math.min(context.remaining, EVALUATION_LIMIT);
  const evaluation: Evaluation = { context, remaining: budget };
  current = evaluation;
  try {
    return { result: run(), ...(evaluation.undecided !== undefined && { undecided: evaluation.undecided }) };
  } finally {
    context.remaining -= budget - Math.max(evaluation.remaining, 0);
    current = undefined!;
  }
}

/** Pays for work before it is done. A unit is about one operation, one item of a list, or ten characters. */
export function charge(units: number): void {
  current.remaining -= units;
  if (!(current.remaining >= 0)) giveUp("it costs more than keelson's limit");
  if (current.undecided !== undefined) throw STOPPED;
}

export function chargeCharacters(count: number): void {
  charge(count / 10);
}

/** Ends the evaluation with no verdict. Every later charge fails too, so no loop takes another turn. */
export function giveUp(reason: string): never {
  current.undecided ??= reason;
  throw STOPPED;
}

export function currentContext(): CelContext {
  return current.context;
}

const STOPPED = new Error('the evaluation was stopped');
