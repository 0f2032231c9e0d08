import type { BuildHost } from '../kustomize/host.js';
import { withHost } from '../manifests/build.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Removes the scratch folders before a signal ends the process. Signals are caught only once there is such a folder,
 * since a handler cannot run while the build computes.
 */
export async function buildTidily<Built>(
  build: (host: BuildHost, signal: AbortSignal) => Promise<Built>,
): Promise<Built> {
  const controller = new AbortController();
  const stop = (signal: NodeJS.Signals): void => controller.abort(signal);
  let isCatching = false;
  const catchSignals = (): void => {
    if (!isCatching) for (const signal of SIGNALS) process.on(signal, stop);
    isCatching = true;
  };
  try {
    return await withHost({ signal: controller.signal }, (host) => build(host, controller.signal), catchSignals);
  } finally {
    if (isCatching) {
      // A signal that came meanwhile is delivered when the event loop next polls, which is between these two turns.
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
      for (const signal of SIGNALS) process.off(signal, stop);
      if (controller.signal.aborted) process.kill(process.pid, controller.signal.reason as NodeJS.Signals);
    }
  }
}
