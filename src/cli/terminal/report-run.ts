// Prints the progress and the failures of apply, diff, create, replace and delete.
import type { Progress } from '../../apply/options.js';
import { describeFailure, isApplyError } from '../../apply/outcome.js';
import { isOwnershipConflict } from '../../apply/server-side/server-side-apply.js';
import { printFailure, showProgress } from './print.js';

/** Gives a call's result, or prints each of its failures and gives `undefined`. */
export async function reportingFailures<Result>(call: Promise<Result>): Promise<Result | undefined> {
  try {
    return await call;
  } catch (error) {
    if (!isApplyError(error)) throw error;
    for (const failure of error.failures) {
      const hint = isOwnershipConflict(failure.error) ? '; remove them from the file, or pass --force-conflicts' : '';
      printFailure(failure.error, describeFailure(failure) + hint);
    }
    return undefined;
  } finally {
    showProgress('');
  }
}

export function reportProgress({ stage, done, total, waitingFor }: Progress): void {
  showProgress(`[${done}/${total}] ${waitingFor === undefined ? stage : `waiting for ${waitingFor}`}`);
}
