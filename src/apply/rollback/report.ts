// What a rollback tells its caller. It names objects and fields, and holds no values, so it is safe to log.
import type { ObjectName } from '../../watch/causes/cause.js';

/** What a rollback did about one object that the run had created or changed. */
export interface RollbackOutcome {
  /** `kept` is an object that was left as it is on purpose, and `failed` one that could not be put back. */
  action: 'restored' | 'deleted' | 'kept' | 'failed';
  object: ObjectName;
  /** Why the object was kept, or what failed. For one that was restored or deleted, it says what remains. */
  reason?: string;
}

/** What a rollback has done so far, or in all. */
export interface Rollback {
  /** The first failure of the run, as `describeFailure` writes it. */
  cause: string;
  outcomes: readonly RollbackOutcome[];
  /** A line for each restored object that did not become ready, with its reason, or one line if that wait itself failed. */
  unready: readonly string[];
}
