import { buildYamlOn, type BuildYamlOptions } from '../kustomize/build.js';
import { writeBuild } from '../manifests/write-build.js';
import { buildTidily } from './build-tidily.js';
import { printAll, printWarning } from './print.js';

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
  const options: BuildYamlOptions = {
    bugCompatible: flags.bugCompatible,
    keepQuotes: flags.keepQuotes,
    loadRestrictor: flags.loadRestrictor === 'LoadRestrictionsNone' ? 'none' : 'rootOnly',
    helm: flags.enableHelm === true && helm,
    exec: flags.enableAlphaPlugins === true && flags.enableExec === true,
    order: flags.reorder === 'none' ? 'fifo' : 'legacy',
    managedByLabel: flags.enableManagedbyLabel,
  };
  const built = await buildTidily((host, signal) => buildYamlOn(host, folder, { ...options, signal }));
  for (const { message } of built.warnings) printWarning(message);
  if (flags.output) writeBuild(built, flags.output);
  else printAll(built.documents.flatMap(({ text }, index) => (index === 0 ? [text] : ['---\n', text])));
}
