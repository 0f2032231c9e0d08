import type { Client } from '../client/client.js';
import { AbortScope } from '../core/async/abort.js';
import { ConfigError, TimeoutError } from '../core/errors.js';
import { waitFor } from '../watch/wait/wait-for.js';
import { bareEnvironment, flags } from './launch.js';
import { logTail } from './log-tail.js';
import type { Supervisor } from './supervisor.js';

const NAME = 'kube-controller-manager';

interface ControllerManagerOptions {
  supervisor: Supervisor;
  program: string;
  kubeconfig: string;
  /** Controllers to run beside the garbage collector and the namespace controller. */
  others: readonly string[];
  signal: AbortSignal | undefined;
  timeoutMs: number;
}

/**
 * Starts kube-controller-manager, and resolves once its garbage collector has deleted a ConfigMap whose owner never
 * existed.
 */
export async function startControllers(kube: Client, options: ControllerManagerOptions): Promise<void> {
  const { supervisor, program, kubeconfig, others, timeoutMs } = options;
  const args = flags({
    kubeconfig,
    controllers: ['garbage-collector-controller', 'namespace-controller', ...others].join(','),
    'secure-port': '0',
    // With leader election, the program would lose its Lease and exit whenever the API server restarts.
    'leader-elect': 'false',
    'kube-api-qps': '500',
    'kube-api-burst': '1000',
  });
  const scope = new AbortScope(options.signal);
  const { signal } = scope;
  scope.abortAfter(timeoutMs, () => new TimeoutError(`${NAME} was not ready in ${timeoutMs} ms`));
  let isStarting = true;
  void supervisor.run(NAME, program, args, bareEnvironment()).then(() => {
    if (isStarting) scope.abort(new ConfigError(`${NAME} ended before it was ready: ${logTail(supervisor, NAME)}`));
  });
  try {
    const kind = { apiVersion: 'v1', kind: 'ConfigMap' };
    const ownerReferences = [{ ...kind, name: 'nothing', uid: crypto.randomUUID() }];
    const metadata = { name: 'garbage', namespace: 'default', ownerReferences };
    const garbage = await kube.create({ ...kind, metadata }, { signal });
    await waitFor(kube, garbage, { until: 'deleted', timeoutMs: Infinity, signal });
  } finally {
    isStarting = false;
    scope.release();
  }
}
