// The flags of `kustomize build`, which every verb that takes -k has too, and the library's options that they stand for.
import { Option } from 'commander';

import type { BuildOptions } from '../../kustomize/options.js';
import { printWarning } from '../terminal/print.js';
import { collect } from './values.js';

export interface BuildFlags {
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

/** kustomize's flags for container functions and stack traces. keelson has neither, so these only cause a warning. */
const idleFlags = (): Option[] =>
  [
    '--as-current-user',
    '-e, --env <pair>',
    '--mount <options>',
    '--network',
    '--network-name <name>',
    '--stack-trace',
  ].map((flags) => new Option(flags).hideHelp());

/** Every flag of a build but `-o`. */
export const building = (): Option[] => [
  new Option('--bug-compatible', "give kustomize's result even where that loses data"),
  new Option('--keep-quotes', 'keep the quotes that an author put around a string'),
  new Option('--load-restrictor <rule>', 'whether files may lie outside the folder').choices([
    'LoadRestrictionsRootOnly',
    'LoadRestrictionsNone',
  ]),
  new Option('--enable-helm', 'let helmCharts run helm'),
  new Option('--helm-command <program>', 'the helm to run'),
  new Option('--helm-kube-version <version>', 'the Kubernetes version that charts are told of'),
  new Option('--helm-api-versions <version>', 'an API version that charts are told of; may be repeated').argParser(
    collect,
  ),
  new Option('--helm-debug', 'pass --debug to helm'),
  new Option('--enable-alpha-plugins', 'needed, with --enable-exec, for exec functions'),
  new Option('--enable-exec', 'let exec functions run; only for kustomizations that you trust'),
  new Option('--reorder <order>', 'the order of objects, if there are no sortOptions').choices(['legacy', 'none']),
  new Option('--enable-managedby-label', 'add the app.kubernetes.io/managed-by label'),
  ...idleFlags(),
];

/** `--keep-quotes` is not among the options, since it changes only how a build is printed. */
export function buildOptionsOf(flags: BuildFlags): BuildOptions {
  const helm = {
    command: flags.helmCommand,
    kubeVersion: flags.helmKubeVersion,
    apiVersions: flags.helmApiVersions,
    debug: flags.helmDebug,
  };
  return {
    bugCompatible: flags.bugCompatible,
    loadRestrictor: flags.loadRestrictor === 'LoadRestrictionsNone' ? 'none' : 'rootOnly',
    helm: flags.enableHelm === true && helm,
    exec: flags.enableAlphaPlugins === true && flags.enableExec === true,
    order: flags.reorder === 'none' ? 'fifo' : 'legacy',
    managedByLabel: flags.enableManagedbyLabel,
  };
}

export function warnOfIdleFlags(flags: BuildFlags): void {
  for (const option of idleFlags()) {
    if (option.attributeName() in flags)
      printWarning(`${option.long} is a flag of kustomize that does nothing in keelson`);
  }
}
