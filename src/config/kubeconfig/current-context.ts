// `kubectl config current-context`.
import { ConfigError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import type { KubeconfigOptions } from '../options.js';
import { loadKubeconfig } from './load.js';

/** The kubeconfig's `current-context`, even if no context has that name. If it is not set, that is a `ConfigError`. */
export function currentContext(options: Pick<KubeconfigOptions, 'kubeconfig'> = {}): string {
  checkOptions('currentContext', options, ['kubeconfig']);
  const config = loadKubeconfig(options);
  if (config.currentContext === undefined) throw new ConfigError(`${config.title}: no current-context is set`);
  return config.currentContext;
}
