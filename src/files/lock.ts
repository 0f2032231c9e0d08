// A lock between processes: an empty file, which exists while its holder works.
import { lstatSync, rmSync, writeFileSync } from 'node:fs';

import { sleep } from '../core/async/sleep.js';
import { codeOf, KeelsonError } from '../core/errors.js';

const POLL_MS = 50;
/** A program that only edits a file holds the lock for less than this, and such a wait is not worth a warning. */
const QUIET_WAIT_MS = 1000;

export interface Lock {
  path: string;
  /** What the lock guards, for messages, such as `the kubeconfig`. */
  guards: string;
  /** Longer than any holder needs, so a lock of this age was left by a program that was killed, and is removed. */
  staleMs: number;
}

export interface LockWait {
  signal?: AbortSignal | undefined;
  /** How long one holder of the lock is waited for, before that is an error. By default, until the lock is stale. */
  limitMs?: number | undefined;
  /** Told once of a lock that does not go away at once. */
  onWarning: (message: string) => void;
  /** Given the lock's path while another program holds it, and then `undefined`. */
  onLocked?: (lock: string | undefined) => void;
}

/** Runs `work` under the lock. Where no lock can be made, as in a read-only folder, `work` runs without one. */
export async function holdingLock<Result>(
  lock: Lock,
  wait: LockWait,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const takenAt = await take(lock, wait);
  try {
    return await work();
  } finally {
    // If this holder stalled until its lock was stale, the lock that is there now is another's.
    if (takenAt !== undefined && madeAt(lock.path) === takenAt) rmSync(lock.path, { force: true });
  }
}

/** Gives the new lock's time, or `undefined` if no lock can be made. */
async function take(
  { path, guards, staleMs }: Lock,
  { signal, limitMs = Infinity, onWarning, onLocked }: LockWait,
): Promise<number | undefined> {
  const advice = `delete it if no other program is changing ${guards}`;
  let holder: { madeAt?: number | undefined; seenAt: number } = { seenAt: performance.now() };
  for (let waitedMs = 0; ; waitedMs += POLL_MS) {
    try {
      if (Date.now() - (madeAt(path) ?? Infinity) > staleMs) rmSync(path, { force: true });
      writeFileSync(path, '', { flag: 'wx' });
      return madeAt(path);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') return undefined;
    }
    // A lock that passes from one program to the next is not a leftover, so each holder gets the whole limit.
    if (madeAt(path) !== holder.madeAt) holder = { madeAt: madeAt(path), seenAt: performance.now() };
    if (performance.now() - holder.seenAt > limitMs)
      throw new KeelsonError(`the lock ${path} is in the way; ${advice}`);
    if (waitedMs === QUIET_WAIT_MS) onWarning(`waiting for the lock ${path}; ${advice}`);
    onLocked?.(path);
    await sleep(POLL_MS, signal).finally(() => onLocked?.(undefined));
  }
}

function madeAt(path: string): number | undefined {
  return lstatSync(path, { throwIfNoEntry: false })?.mtimeMs;
}
