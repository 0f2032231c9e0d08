// A lock between processes. The lock is an empty file, which exists for as long as its holder is working.
import { lstatSync, rmSync, writeFileSync } from 'node:fs';

import { sleep } from '../core/async/sleep.js';
import { codeOf, KeelsonError } from '../core/errors.js';

const POLL_MS = 50;
/** An ordinary edit holds the lock for less than this, so a shorter wait gets no warning. */
const QUIET_WAIT_MS = 1000;

export interface Lock {
  path: string;
  /** What the lock guards, for messages, such as `the kubeconfig`. */
  guards: string;
  /** A lock older than this was left by a killed program, and is removed. It must be longer than any holder needs. */
  staleMs: number;
}

export interface LockWait {
  signal?: AbortSignal | undefined;
  /** How long to wait for any one holder before failing. By default the wait lasts until the lock is stale. */
  limitMs?: number | undefined;
  /** Called once, if the wait for the lock lasts longer than a second. */
  onWarning: (message: string) => void;
  /** Called with the lock's path before each pause in the wait, and with `undefined` after it. */
  onLocked?: (lock: string | undefined) => void;
}

/** Runs `work` while holding the lock. If no lock file can be made, as in a read-only folder, `work` runs unlocked. */
export async function holdingLock<Result>(
  lock: Lock,
  wait: LockWait,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const takenAt = await take(lock, wait);
  try {
    return await work();
  } finally {
    // If `work` took so long that the lock went stale, the file may now be another process's lock, and must stay.
    if (takenAt !== undefined && madeAt(lock.path) === takenAt) rmSync(lock.path, { force: true });
  }
}

/** Waits for the lock and takes it. Returns the lock file's modification time, or `undefined` if it cannot be made. */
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
    // A new modification time means a new holder, so the lock is in use and not abandoned. Start the time limit again.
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
