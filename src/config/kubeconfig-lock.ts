// kubectl's lock on a kubeconfig: a file beside it, whose name ends in `.lock`.
import { lstatSync, rmSync, writeFileSync } from 'node:fs';

import { codeOf } from '../core/errors.js';
import { sleep } from '../core/sleep.js';
import { type OnWarning, warn } from './warn.js';

const LOCK_POLL_MS = 50;
/** A program that only edits the file holds the lock for less than this, and such a wait is not worth a warning. */
const QUIET_WAIT_MS = 1000;
/** Longer than a renewal of tokens can take, so such a lock was left by a program that was killed. */
const STALE_LOCK_MS = 120_000;

export interface Patience {
  signal?: AbortSignal | undefined;
  /** How long one holder of the lock is waited for, before that is an error. By default, until the lock is stale. */
  limitMs?: number | undefined;
  /** Told once of a lock that does not go away at once. */
  onWarning?: OnWarning | undefined;
  /** Given the lock's path while another program holds it, and then `undefined`. */
  onLocked?: (lock: string | undefined) => void;
}

/** Runs `work` under the lock. Where no lock can be made, as in a read-only folder, `work` runs without one. */
export async function withLock<Result>(
  file: string,
  patience: Patience,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const lock = `${file}.lock`;
  const isLocked = await takeLock(lock, patience);
  try {
    return await work();
  } finally {
    if (isLocked) rmSync(lock, { force: true });
  }
}

async function takeLock(lock: string, { signal, limitMs = Infinity, onWarning, onLocked }: Patience): Promise<boolean> {
  const advice = 'delete it if no other program is changing the kubeconfig';
  let holder: { madeAt?: number | undefined; seenAt: number } = { seenAt: performance.now() };
  for (let waitedMs = 0; ; waitedMs += LOCK_POLL_MS) {
    try {
      if (isStale(lock)) rmSync(lock, { force: true });
      writeFileSync(lock, '', { flag: 'wx' });
      return true;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') return false;
    }
    // A lock that passes from one program to the next is not a leftover, so each holder gets the whole limit.
    if (madeAt(lock) !== holder.madeAt) holder = { madeAt: madeAt(lock), seenAt: performance.now() };
    if (performance.now() - holder.seenAt > limitMs) throw new Error(`the lock ${lock} is in the way; ${advice}`);
    if (waitedMs === QUIET_WAIT_MS) warn(onWarning, `waiting for the lock ${lock}; ${advice}`);
    onLocked?.(lock);
    await sleep(LOCK_POLL_MS, signal).finally(() => onLocked?.(undefined));
  }
}

function isStale(lock: string): boolean {
  return Date.now() - (madeAt(lock) ?? Infinity) > STALE_LOCK_MS;
}

function madeAt(lock: string): number | undefined {
  return lstatSync(lock, { throwIfNoEntry: false })?.mtimeMs;
}
