// Writing to a kubeconfig that other programs read and write too.
import { chmodSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';

import { sleep } from '../core/sleep.js';
import { codeOf } from '../core/errors.js';

const LOCK_POLL_MS = 50;
/** Longer than a renewal of tokens can take, so such a lock was left by a program that was killed. */
const STALE_LOCK_MS = 120_000;

export interface Patience {
  signal: AbortSignal | undefined;
  /** Given the lock's path while another program holds it, and then `undefined`. */
  onLocked: (lock: string | undefined) => void;
}

/** Takes kubectl's lock, which is a file to be removed afterwards. It gives `false` where none can be made. */
export async function takeLock(lock: string, { signal, onLocked }: Patience): Promise<boolean> {
  for (;;) {
    try {
      writeFileSync(lock, '', { flag: 'wx' });
      return true;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') return false;
    }
    const madeAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - madeAt > STALE_LOCK_MS) rmSync(lock, { force: true });
    onLocked(lock);
    await sleep(LOCK_POLL_MS, signal).finally(() => onLocked(undefined));
  }
}

/** No reader sees half of the text, and a link stays a link. */
export function replaceFile(link: string, text: string): void {
  const path = realpathSync(link);
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    const { mode } = statSync(path);
    writeFileSync(temporary, text, { flag: 'wx', mode });
    // The umask has narrowed it.
    chmodSync(temporary, mode);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
