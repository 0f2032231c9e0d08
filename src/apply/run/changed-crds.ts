import { isApiError } from '../../core/errors.js';
import { type Json, jsonEqual } from '../../core/json/data.js';
import { groupKindOf } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { definedGroupKindOf, isCrd } from '../../schema/crd.js';

/** An API server takes up a changed CRD a moment after storing it, and five seconds later if it has several replicas. */
const NEW_SCHEMA_TAKES_MS = 10_000;

/** Remembers which CRDs a run has changed, since the server may still judge their objects by the old schema. */
export class ChangedCrds {
  readonly #isDryRun: boolean;
  /** For each group-kind, the time until which the old schema may be in force. */
  readonly #staleUntil = new Map<string, number>();

  constructor(isDryRun: boolean) {
    this.#isDryRun = isDryRun;
  }

  /** Takes note of an applied object, if it is a CRD whose spec has changed. A dry run's change never takes effect. */
  note(before: KubeObject, after: KubeObject): void {
    if (!isCrd(after) || jsonEqual(before['spec'] as Json, after['spec'] as Json)) return;
    this.#staleUntil.set(
      definedGroupKindOf(after),
      this.#isDryRun ? Infinity : performance.now() + NEW_SCHEMA_TAKES_MS,
    );
  }

  mayHaveOldSchema(object: KubeObjectInput): boolean {
    return performance.now() < (this.#staleUntil.get(groupKindOf(object)) ?? 0);
  }
}

/** Whether a write was refused for not fitting a schema. A server-side apply gets a 500 for an undeclared field. */
export function isRefusedBySchema(error: unknown): boolean {
  if (!isApiError(error)) return false;
  return [400, 422].includes(error.code) || (error.code === 500 && error.message.includes('not declared in schema'));
}
