// `kustomize build`, which is also `keelson build`.
import { type Command, Option } from 'commander';

import type { BuildYamlOptions } from '../../../kustomize/build.js';
import { bugCompatible } from '../../flags/common.js';
import { refuseConnectionFlags } from '../../flags/connection.js';
import { collect, shortFlagValue } from '../../flags/values.js';
import { printWarning } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';

interface BuildFlags {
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

/** kustomize's flags for container functions and stack traces. keelson has neither, so these only cause a warning. */
const IDLE_FLAGS = [
  '--as-current-user',
  '-e, --env <pair>',
  '--mount <options>',
  '--network',
  '--network-name <name>',
  '--stack-trace',
];

export function define(verb: Verb): void {
  defineBuild(verb).examples('build overlays/prod', 'build overlays/prod -o rendered/');
}

/** Gives a command the flags and the handler of a build. */
export function defineBuild(command: Verb): Verb {
  const restrictors = ['LoadRestrictionsRootOnly', 'LoadRestrictionsNone'];
  for (const flags of IDLE_FLAGS) command.addOption(new Option(flags).hideHelp());
  return command
    .hook('preAction', warnOfIdleFlags)
    .argument('[folder]', 'the folder of the kustomization, or the URL of one in a git repository', '.')
    .option('-o, --output <path>', 'write to this file, or to a file for each object in this folder', shortFlagValue)
    .flags(bugCompatible())
    .option('--keep-quotes', 'keep the quotes that an author put around a string')
    .addOption(new Option('--load-restrictor <rule>', 'whether files may lie outside the folder').choices(restrictors))
    .option('--enable-helm', 'let helmCharts run helm')
    .option('--helm-command <program>', 'the helm to run')
    .option('--helm-kube-version <version>', 'the Kubernetes version that charts are told of')
    .option('--helm-api-versions <version>', 'an API version that charts are told of; may be repeated', collect)
    .option('--helm-debug', 'pass --debug to helm')
    .option('--enable-alpha-plugins', 'needed, with --enable-exec, for exec functions')
    .option('--enable-exec', 'let exec functions run; only for kustomizations that you trust')
    .addOption(
      new Option('--reorder <order>', 'the order of objects, if there are no sortOptions').choices(['legacy', 'none']),
    )
    .option('--enable-managedby-label', 'add the app.kubernetes.io/managed-by label')
    .hook('preAction', () => refuseConnectionFlags(command))
    .configureHelp({ showGlobalOptions: false })
    .handler(run);
}

async function run(flags: BuildFlags, [folder]: string[]): Promise<void> {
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
  // `kustomize edit` loads this file too, and needs no build engine.
  const { runBuild } = await import('../../launcher/run-build.js');
  await runBuild(folder!, options, flags.output);
}

function warnOfIdleFlags(command: Command): void {
  for (const option of command.options) {
    if (IDLE_FLAGS.includes(option.flags) && option.attributeName() in command.opts())
      printWarning(`${option.long} is a flag of kustomize that does nothing in keelson`);
  }
}
