// Saves renewed OIDC tokens in the kubeconfig, as client-go's `AuthProviderConfigPersister` does. A provider may accept
// each refresh token only once, so the next program needs the new one.
import { statSync } from 'node:fs';

import { isKeelsonError } from '../../core/errors.js';
import { jsonEqual, type JsonObject } from '../../core/json/data.js';
import { describeFileError } from '../../core/system-error.js';
import type { Entry } from '../kubeconfig/entry.js';
import { loadKubeconfig } from '../kubeconfig/load.js';
import { type LockOptions, withLock } from '../kubeconfig/lock.js';
import { warn } from '../kubeconfig/warn.js';

/** One client's view of the `config` of an oidc auth-provider. `current` and `saved` differ if saving has failed. */
export interface Login {
  /** The config with the newest tokens. */
  current: Entry;
  /** The config with the tokens that the file had when this client last read or wrote it. */
  saved: Entry;
  /** Called with the new `id-token` and `refresh-token` after each renewal. */
  onRenewed?: ((tokens: Record<string, string>) => void) | undefined;
}

/**
 * Takes kubectl's lock on the kubeconfig, adopts any tokens that another program has stored meanwhile, calls `renew`,
 * and saves the tokens that it returns. If they cannot be saved, they stay in `login`, with a warning.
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
    // If the refresh token has not changed, the caller's copy of the kubeconfig still works, and needs no warning.
    if (login.current.text('refresh-token') !== spent) warnOfUnsaved(', whose kubeconfig is held in memory');
    return;
  }

  const { rewriteKubeconfig, withUserTokens } = await import('../kubeconfig/edit.js');
  await withLock(file, lockOptions, async () => {
    adoptStoredTokens(login);
    const tokens = await renewInMemory();
    if (tokens === undefined) return;
    try {
      // This throws if a program that ignores the lock has replaced the user's entry during the renewal.
      storedConfig(login.current);
      rewriteKubeconfig(file, (text) => withUserTokens(text, name, tokens));
      login.saved = login.current;
    } catch (error) {
      warnOfUnsaved(` in ${file}: ${describeFileError(isKeelsonError(error) ? (error.cause ?? error) : error)}`);
    }
  });
}

/**
 * Adopts the file's tokens if they have changed since this client last saw them: another program has then renewed them.
 */
function adoptStoredTokens(login: Login): void {
  try {
    const stored = tokensOf(storedConfig(login.current));
    if (!jsonEqual(stored, tokensOf(login.saved))) login.saved = login.current = login.current.with(stored);
  } catch {
    // The tokens in memory may still be valid. If the file is faulty, the next attempt to save to it reports that.
  }
}

/** Reads the same user's auth-provider `config` from the file again. */
function storedConfig(config: Entry): Entry {
  const { file, name = '' } = config.origin;
  // A pipe, such as a shell's `<(…)`, cannot be read twice.
  if (!statSync(file).isFile()) throw new Error('it is not a regular file');
  const stored = loadKubeconfig({ kubeconfig: file }).user.get(name)?.inner('auth-provider').inner('config');
  // The user's name may now stand for another issuer or client, whose tokens must be neither used nor overwritten.
  if (stored === undefined || ['idp-issuer-url', 'client-id'].some((key) => stored.text(key) !== config.text(key))) {
    throw new Error('that login has left the file');
  }
  return stored;
}

function tokensOf(config: Entry): JsonObject {
  return Object.fromEntries(['id-token', 'refresh-token'].map((field) => [field, config.text(field) ?? null]));
}
