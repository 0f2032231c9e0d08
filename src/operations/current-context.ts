// `kubectl config current-context`.
import { loadKubeconfig } from '../config/kubeconfig/load.js';
import type { KubeconfigOptions } from '../config/options.js';
import { ConfigError } from '../core/errors.js';
import { checkOptions } from '../core/options.js';

/** The kubeconfig's `current-context`, even if no context has that name. If it is not set, that is a `ConfigError`. */
export function currentContext(options: Pick<KubeconfigOptions, 'kubeconfig'> = {}): string {
  checkOptions('currentContext', options, ['kubeconfig']);
  const config = loadKubeconfig(options);
  if (config.currentContext === undefined) throw new ConfigError(`${config.title}: no current-context is set`);
  return config.currentContext;
}
