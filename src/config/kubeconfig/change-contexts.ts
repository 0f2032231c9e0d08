// `kubectl config use-context` and `kubectl config set-context`.
import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';

import { ConfigError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import { describeFileError } from '../../core/system-error.js';
import type * as edits from './edit.js';
import { checkedPath, defaultKubeconfigPaths, type Kubeconfig, loadKubeconfig, lookUp } from './load.js';
import { withLock } from './lock.js';

const LOCK_LIMIT_MS = 5000;

/** What `switchContext` takes. */
export interface SwitchContextOptions {
  /** A path. By default `KUBECONFIG`, or else `~/.kube/config`. */
  kubeconfig?: string | undefined;
  /**
   * Ends the wait for another program's lock on the kubeconfig. With no signal, a lock that stays for 5 seconds is an
   * error.
   */
  signal?: AbortSignal | undefined;
  /** Called with a message that names the lock, if the wait for it is long. By default that is a process warning. */
  onWarning?: ((message: string) => void) | undefined;
}

/** What `setContext` takes. A field that is not given stays as it is. */
export interface SetContextOptions extends SwitchContextOptions {
  cluster?: string | undefined;
  user?: string | undefined;
  namespace?: string | undefined;
}

/** Makes a context the current one, in the first file of the kubeconfig. */
export async function switchContext(name: string, options: SwitchContextOptions = {}): Promise<void> {
  checkOptions('switchContext', options, ['kubeconfig', 'signal', 'onWarning']);
  const config = loadKubeconfig(options);
  lookUp(config, 'context', name);
  await rewrite(config.documents[0]!.origin.file, options, (text, { withCurrentContext }) =>
    withCurrentContext(text, name),
  );
}

/** Changes a context in the file that defines it, or adds a new context to the kubeconfig's first file. */
export async function setContext(name: string, options: SetContextOptions = {}): Promise<'created' | 'modified'> {
  checkOptions('setContext', options, ['kubeconfig', 'signal', 'onWarning', 'cluster', 'user', 'namespace']);
  const { kubeconfig, cluster, user, namespace } = options;
  if (!name) throw new ConfigError('a context needs a name');
  const isNew =
    kubeconfig !== undefined && kubeconfig !== '' && !existsSync(checkedPath(kubeconfig, 'the kubeconfig option'));
  const config: Kubeconfig | undefined = isNew ? undefined : loadKubeconfig(options);
  const known = config?.context.get(name);
  const file = (known ?? config?.documents[0])?.origin.file ?? kubeconfig ?? defaultKubeconfigPaths().at(-1);
  if (file === undefined) throw new ConfigError(`cannot make a kubeconfig at ${config!.title}`);
  const given = Object.entries({ cluster, user, namespace }).filter(
    (pair): pair is [string, string] => pair[1] !== undefined,
  );
  await rewrite(file, options, (text, { withContext }) => withContext(text, name, Object.fromEntries(given)));
  return known === undefined ? 'created' : 'modified';
}

async function rewrite(
  file: string,
  { signal, onWarning }: SwitchContextOptions,
  change: (text: string, how: typeof edits) => string,
): Promise<void> {
  const how = await import('./edit.js');
  const lockOptions = { signal, onWarning, limitMs: signal === undefined ? LOCK_LIMIT_MS : undefined };
  try {
    mkdirSync(dirname(file), { recursive: true });
    await withLock(file, lockOptions, () => how.rewriteKubeconfig(file, (text) => change(text, how)));
  } catch (cause) {
    signal?.throwIfAborted();
    throw new ConfigError(`${file}: cannot change this kubeconfig: ${describeFileError(cause)}`, { cause });
  }
}
