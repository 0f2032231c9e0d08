// A provider may take each refresh token only once, so the new one goes back into the kubeconfig, as kubectl's does.
import { readFileSync, rmSync } from 'node:fs';

import { describeFileError } from '../core/system-error.js';
import { decodeText } from '../core/text.js';
import type { Entry } from './entry.js';
import { type Patience, replaceFile, takeLock } from './kubeconfig-file.js';
import { loadKubeconfig } from './kubeconfig.js';

const TOKENS = ['id-token', 'refresh-token'];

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
