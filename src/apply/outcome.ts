import { isErrorNamed, KeelsonError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { type SourceLocation, withLocation } from '../core/source.js';
import type { Stage } from './stages.js';

/** What an apply did to one object, in kubectl's words. */
export interface Outcome {
  action: 'created' | 'configured' | 'unchanged' | 'pruned';
  /** As the server now holds it. */
  object: KubeObject;
}

/** One object that could not be applied. */
export interface ApplyFailure {
  /** As it was given. */
  object: KubeObjectInput;
  stage: Stage;
  error: KeelsonError;
  /** Where it was written, if it came from a file. */
  source: SourceLocation | undefined;
}

/** Some objects could not be applied. The others were, and `outcomes` says how. */
export class ApplyError extends KeelsonError {
  override readonly name = 'ApplyError';
  // These hold whole objects, Secrets among them, so they are kept out of what `console.log` prints.
  readonly #outcomes: Outcome[];
  readonly #failures: ApplyFailure[];

  constructor(outcomes: Outcome[], failures: [ApplyFailure, ...ApplyFailure[]]) {
    const others = failures.length > 1 ? ` (and ${failures.length - 1} more)` : '';
    super(describeFailure(failures[0]) + others, { cause: failures[0].error });
    this.#outcomes = outcomes;
    this.#failures = failures;
  }

  get outcomes(): Outcome[] {
    return this.#outcomes;
  }

  get failures(): ApplyFailure[] {
    return this.#failures;
  }
}

/** Whether an apply failed for some of its objects. */
export function isApplyError(error: unknown): error is ApplyError {
  return isErrorNamed(error, 'ApplyError');
}

/** One line with the place, the object and the cause. */
export function describeFailure({ object, error, source }: ApplyFailure): string {
  return withLocation(`${qualifiedName(object)}: ${error.message}`, { file: source?.file, line: source?.line });
}
