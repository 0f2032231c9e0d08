// kubectl's lock on a kubeconfig: a file beside it, whose name ends in `.lock`.
import { holdingLock, type LockWait } from '../../files/lock.js';
import { type OnWarning, warn } from './warn.js';

/** A lock older than this counts as abandoned. It is longer than a renewal of OIDC tokens can take. */
const STALE_LOCK_MS = 120_000;

export interface LockOptions extends Omit<LockWait, 'onWarning'> {
  onWarning?: OnWarning | undefined;
}

/** Runs `work` under the kubeconfig's lock. */
export function withLock<Result>(
  file: string,
  lockOptions: LockOptions,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const lock = { path: `${file}.lock`, guards: 'the kubeconfig', staleMs: STALE_LOCK_MS };
  return holdingLock(lock, { ...lockOptions, onWarning: (message) => warn(lockOptions.onWarning, message) }, work);
}
