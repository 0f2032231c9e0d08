import { compareBytewise } from '../../core/json/data.js';
import { checkOptions } from '../../core/options.js';
import type { ContextInfo, KubeconfigOptions } from '../options.js';
import { loadKubeconfig } from './load.js';

/**
 * Lists a kubeconfig's contexts, sorted by name and without credentials. It connects to nothing, and runs no plugin.
 *
 * @example
 * const clients = listContexts().map(({ name }) => createClient({ context: name }));
 */
export function listContexts(options: KubeconfigOptions = {}): ContextInfo[] {
  checkOptions('listContexts', options, ['kubeconfig']);
  const config = loadKubeconfig(options);
  return [...config.context.keys()].sort(compareBytewise).map((name) => {
    const [cluster, user, namespace] = ['cluster', 'user', 'namespace'].map((field) =>
      config.context.get(name)!.text(field),
    );
    const server = config.cluster
      .get(cluster ?? '')
      ?.text('server')
      ?.replace(/(^|\/\/)[^/]*@/, '$1');
    return { name, current: name === config.currentContext, cluster, user, namespace, server };
  });
}
