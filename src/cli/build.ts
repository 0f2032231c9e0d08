import { buildYamlOn, type BuildYamlOptions, type BuiltYaml } from '../kustomize/build.js';
import { withHost } from '../manifests/build.js';
import { writeBuild } from '../manifests/write-build.js';
import { printAll, printWarning } from './print.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface BuildFlags {
  output?: string;
  bugCompatible?: boolean;
  keepQuotes?: boolean;
  loadRestrictor?: string;
  enableHelm?: boolean;
  helmCommand?: string;
  helmKubeVersion?: string;
  helmApiVersions?: string[];
  helmDebug?: boolean;
  enableAlphaPlugins?: boolean;
  enableExec?: boolean;
  reorder?: string;
  enableManagedbyLabel?: boolean;
}

export async function runBuild(folder: string, flags: BuildFlags): Promise<void> {
  const helm = {
    command: flags.helmCommand,
    kubeVersion: flags.helmKubeVersion,
    apiVersions: flags.helmApiVersions,
    debug: flags.helmDebug,
  };
  const built = await buildTidily(folder, {
    bugCompatible: flags.bugCompatible,
    keepQuotes: flags.keepQuotes,
    loadRestrictor: flags.loadRestrictor === 'LoadRestrictionsNone' ? 'none' : 'rootOnly',
    helm: flags.enableHelm === true && helm,
    exec: flags.enableAlphaPlugins === true && flags.enableExec === true,
    order: flags.reorder === 'none' ? 'fifo' : 'legacy',
    managedByLabel: flags.enableManagedbyLabel,
  });
  for (const { message } of built.warnings) printWarning(message);
  if (flags.output) writeBuild(built, flags.output);
  else printAll(built.documents.flatMap(({ text }, index) => (index === 0 ? [text] : ['---\n', text])));
}

/**
 * Removes the scratch folders before a signal ends the process. Signals are caught only once there is such a folder,
 * since a handler cannot run while the build computes.
 */
async function buildTidily(folder: string, options: BuildYamlOptions): Promise<BuiltYaml> {
  const controller = new AbortController();
  const stoppable = { ...options, signal: controller.signal };
  const stop = (signal: NodeJS.Signals): void => controller.abort(signal);
  let isCatching = false;
  const catchSignals = (): void => {
    if (!isCatching) for (const signal of SIGNALS) process.on(signal, stop);
    isCatching = true;
  };
  try {
    return await withHost(stoppable, (host) => buildYamlOn(host, folder, stoppable), catchSignals);
  } finally {
    if (isCatching) {
      // A signal that came meanwhile is delivered when the event loop next polls, which is between these two turns.
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
      for (const signal of SIGNALS) process.off(signal, stop);
      if (controller.signal.aborted) process.kill(process.pid, controller.signal.reason as NodeJS.Signals);
    }
  }
}
