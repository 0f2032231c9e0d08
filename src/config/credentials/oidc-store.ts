// A provider may take each refresh token only once, so the new one goes back into the kubeconfig, as kubectl's does.
import { statSync } from 'node:fs';

import { isKeelsonError } from '../../core/errors.js';
import { jsonEqual, type JsonObject } from '../../core/json/data.js';
import { describeFileError } from '../../core/system-error.js';
import type { Entry } from '../kubeconfig/entry.js';
import { loadKubeconfig } from '../kubeconfig/load.js';
import { type LockOptions, withLock } from '../kubeconfig/lock.js';
import { warn } from '../kubeconfig/warn.js';

/** One client's login: the `config` of an oidc auth-provider. `current` and `saved` differ after tokens could not be saved. */
export interface Login {
  /** With the newest tokens. */
  current: Entry;
  /** With the tokens that the file had when this client last read or wrote it. */
  saved: Entry;
  /** Given each pair of new tokens. */
  onRenewed?: ((tokens: Record<string, string>) => void) | undefined;
}

/**
 * Runs `renew` under kubectl's lock on the kubeconfig, with the tokens that another program has stored since, if any, and
 * saves the tokens that `renew` gives. Tokens that cannot be saved stay in `login`, with a warning.
 */
export async function renewStoredTokens(
  login: Login,
  lockOptions: LockOptions,
  renew: (config: Entry) => Promise<Record<string, string> | undefined>,
): Promise<void> {
  const { file, name = '' } = login.current.origin;
  const renewInMemory = async (): Promise<Record<string, string> | undefined> => {
    const tokens = await renew(login.current);
    login.current = login.current.with(tokens ?? {});
    if (tokens !== undefined) login.onRenewed?.(tokens);
    return tokens;
  };
  const warnOfUnsaved = (where: string): void => {
    const problem = `cannot save the renewed tokens of user ${JSON.stringify(name)}${where}`;
    warn(lockOptions.onWarning, `${problem}; they stay in memory, and the next run may need a new login`);
  };
  if (file === '') {
    const spent = login.current.text('refresh-token');
    await renewInMemory();
    // While the provider keeps the refresh token, the kubeconfig's source is as good as it was.
    if (login.current.text('refresh-token') !== spent) warnOfUnsaved(', whose kubeconfig is held in memory');
    return;
  }

  const { rewriteKubeconfig, withUserTokens } = await import('../kubeconfig/edit.js');
  await withLock(file, lockOptions, async () => {
    adoptStoredTokens(login);
    const tokens = await renewInMemory();
    if (tokens === undefined) return;
    try {
      // A program that takes no lock may have put another login there while the provider was answering.
      storedConfig(login.current);
      rewriteKubeconfig(file, (text) => withUserTokens(text, name, tokens));
      login.saved = login.current;
    } catch (error) {
      warnOfUnsaved(` in ${file}: ${describeFileError(isKeelsonError(error) ? (error.cause ?? error) : error)}`);
    }
  });
}

/** Tokens that are in the file since this client last saw it are newer than the client's own. */
function adoptStoredTokens(login: Login): void {
  try {
    const stored = tokensOf(storedConfig(login.current));
    if (!jsonEqual(stored, tokensOf(login.saved))) login.saved = login.current = login.current.with(stored);
  } catch {
    // The tokens in memory may still be good. The attempt to save their successors reports what is wrong with the file.
  }
}

/** The same login, as the file has it now. */
function storedConfig(config: Entry): Entry {
  const { file, name = '' } = config.origin;
  // A pipe, such as a shell's `<(…)`, cannot be read twice.
  if (!statSync(file).isFile()) throw new Error('it is not a regular file');
  const stored = loadKubeconfig({ kubeconfig: file }).user.get(name)?.inner('auth-provider').inner('config');
  // The name may have passed to another login, which is not ours to use or to overwrite.
  if (stored === undefined || ['idp-issuer-url', 'client-id'].some((key) => stored.text(key) !== config.text(key))) {
    throw new Error('that login has left the file');
  }
  return stored;
}

function tokensOf(config: Entry): JsonObject {
  return Object.fromEntries(['id-token', 'refresh-token'].map((field) => [field, config.text(field) ?? null]));
}
