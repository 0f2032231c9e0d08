// A provider may take each refresh token only once, so the new one goes back into the kubeconfig, as kubectl's does.
import { readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';

import { sleep } from '../core/abort.js';
import { codeOf } from '../core/errors.js';
import { describeFileError } from '../core/system-error.js';
import { decodeText } from '../core/text.js';
import type { Entry } from './entry.js';
import { loadKubeconfig } from './kubeconfig.js';

const TOKENS = ['id-token', 'refresh-token'];
const LOCK_POLL_MS = 50;
/** Longer than a renewal can take, so such a lock was left by a program that was killed. */
const STALE_LOCK_MS = 120_000;

export interface Patience {
  signal: AbortSignal;
  /** Given the lock's path while another program holds it, and then `undefined`. */
  onLocked: (lock: string | undefined) => void;
}

type Work<Result> = (stored: Entry, store: (tokens: Record<string, string>) => void) => Promise<Result>;

/**
 * Runs `work` under kubectl's lock on the kubeconfig, with the tokens that are there now. Where there is no file, or its
 * folder is read-only, new tokens live only in this process.
 */
export async function withStoredTokens<Result>(config: Entry, patience: Patience, work: Work<Result>): Promise<Result> {
  const { file, name = '' } = config.origin;
  const lock = `${file}.lock`;
  if (file === '' || !(await takeLock(lock, patience))) return work(config, () => {});
  try {
    const now = loadKubeconfig({ kubeconfig: file }).user.get(name)?.inner('auth-provider').inner('config');
    // The name may have passed to another login, which is not ours to use or to overwrite.
    if (now === undefined || ['idp-issuer-url', 'client-id'].some((field) => now.text(field) !== config.text(field))) {
      return await work(config, () => {});
    }
    const { withUserTokens } = await import('./edit-kubeconfig.js');
    const stored = config.with(Object.fromEntries(TOKENS.map((field) => [field, now.text(field) ?? null])));
    return await work(stored, (tokens) => {
      if (Object.keys(tokens).length === 0) return;
      try {
        replaceFile(file, withUserTokens(decodeText(readFileSync(file), file), name, tokens));
      } catch (error) {
        config.fail(`cannot store the renewed tokens: ${describeFileError(error)}`);
      }
    });
  } finally {
    rmSync(lock, { force: true });
  }
}

async function takeLock(lock: string, { signal, onLocked }: Patience): Promise<boolean> {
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

function replaceFile(link: string, text: string): void {
  const path = realpathSync(link);
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, text, { flag: 'wx', mode: statSync(path).mode });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
