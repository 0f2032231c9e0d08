// What stands between a schema and its CRD. All problems are gathered, so that one error names them all.
import { KeelsonError } from '../core/errors.js';
import { formatFieldPath } from '../core/json/field-path.js';
import type { FieldProblem } from './resource.js';
import { isWithin, type SchemaPath } from './schema-path.js';

const MAX_LISTED = 5;

/** `definitionOf` can make no CRD that says what the schemas do, or none that a server would accept. */
export class DefinitionError extends KeelsonError {
  override readonly name = 'DefinitionError';
  readonly problems: readonly FieldProblem[];

  constructor(subject: string, problems: readonly FieldProblem[]) {
    const listed = problems.slice(0, MAX_LISTED).map(({ path, message }) => (path ? `${path}: ${message}` : message));
    const more =
      problems.length > MAX_LISTED ? [`${problems.length - MAX_LISTED} more are in the error's problems`] : [];
    super(`cannot define ${subject}: ${[...listed, ...more].join('. ')}`);
    this.problems = problems;
  }
}

/** Something that the library does with a value, and that the server would not. */
export interface Loss {
  message: string;
  /** Whether it only refuses values, so that a validating webhook can do it in the server's place. */
  isCheck: boolean;
}

export function lostCheck(what: string, instead: string = 'write it as a CEL rule in "rules"'): Loss {
  return { message: `a CRD cannot express ${what}; ${instead}, or set leaveToWebhook on this field`, isCheck: true };
}

/** No webhook excuses a change, since the type that is read would promise a value that the server does not hold. */
export function lostChange(
  what: string,
  instead: string = 'change the value in a mutating webhook, or where you read it',
): Loss {
  return { message: `a CRD cannot express ${what}; ${instead}`, isCheck: false };
}

export class Problems {
  readonly #losses: (Loss & { path: SchemaPath })[] = [];
  readonly #leftToWebhook: SchemaPath[] = [];

  add(path: SchemaPath, message: string): void {
    this.lose(path, { message, isCheck: false });
  }

  lose(path: SchemaPath, loss: Loss): void {
    this.#losses.push({ ...loss, path });
  }

  leaveToWebhook(path: SchemaPath): void {
    this.#leftToWebhook.push(path);
  }

  get leftToWebhook(): readonly SchemaPath[] {
    return this.#leftToWebhook;
  }

  /** The paths of all problems so far, those left to a webhook included. */
  get paths(): SchemaPath[] {
    return this.#losses.map(({ path }) => path);
  }

  hasAnyWithin(outer: SchemaPath): boolean {
    return this.#losses.some(({ path }) => isWithin(path, outer));
  }

  throwIfAny(subject: string): void {
    const problems = this.#losses
      .filter(({ path, isCheck }) => !isCheck || !this.#leftToWebhook.some((left) => isWithin(path, left)))
      .map(({ path, message }) => ({ path: formatFieldPath(path), message }));
    const distinct = new Map(problems.map((problem) => [`${problem.path} ${problem.message}`, problem]));
    if (distinct.size > 0) throw new DefinitionError(subject, [...distinct.values()]);
  }
}
