// Prints the progress and the failures of apply, diff, create, replace and delete.
import type { Progress } from '../../apply/options.js';
import { type ApplyFailure, describeFailure, isApplyError } from '../../apply/outcome.js';
import { isOwnershipConflict } from '../../apply/server-side/server-side-apply.js';
import { printFailure, showProgress } from './print.js';
import { printRollbackSummary } from './report-rollback.js';

/** Gives a call's result, or prints each of its failures and gives `undefined`. */
export async function reportingFailures<Result>(call: Promise<Result>): Promise<Result | undefined> {
  try {
    return await call;
  } catch (error) {
    if (!isApplyError(error)) throw error;
    for (const failure of error.failures) printFailure(failure.error, describeFailure(failure) + hintFor(failure));
    if (error.rollback !== undefined) printRollbackSummary(error.rollback);
    return undefined;
  } finally {
    showProgress('');
  }
}

function hintFor({ error, object, immutable }: ApplyFailure): string {
  if (isOwnershipConflict(error)) return '; remove them from the file, or pass --force-conflicts';
  if (immutable === undefined) return '';
  const loss = object.kind.startsWith('PersistentVolume') ? ', and its data would be lost' : '';
  return `; --force (without --server-side) would delete the object and make it anew${loss}`;
}

export function reportProgress({ stage, done, total, waitingFor }: Progress): void {
  showProgress(`[${done}/${total}] ${waitingFor === undefined ? stage : `waiting for ${waitingFor}`}`);
}
