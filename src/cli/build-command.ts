import { type Command, Option } from 'commander';

import type { BuildFlags } from './build.js';
import { collect, shortFlagValue } from './flags.js';
import { printWarning } from './print.js';

export const BUG_COMPATIBLE: [flag: string, help: string] = [
  '--bug-compatible',
  "give kustomize's result even where that loses data",
];

/** kustomize's flags for container functions, which a build refuses, and for its own errors. */
const IDLE_FLAGS = [
  '--as-current-user',
  '-e, --env <pair>',
  '--mount <options>',
  '--network',
  '--network-name <name>',
  '--stack-trace',
];

/** Makes a command `kustomize build`. */
export function defineBuild(command: Command): Command {
  const restrictors = ['LoadRestrictionsRootOnly', 'LoadRestrictionsNone'];
  for (const flags of IDLE_FLAGS) command.addOption(new Option(flags).hideHelp());
  return command
    .hook('preAction', warnOfIdleFlags)
    .description('print the objects of a kustomization, as kustomize build does')
    .argument('[folder]', 'the folder of the kustomization, or the URL of one in a git repository', '.')
    .option('-o, --output <path>', 'write to this file, or to a file for each object in this folder', shortFlagValue)
    .option(...BUG_COMPATIBLE)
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
    .action(async (folder: string) =>
      (await import('./build.js')).runBuild(folder, command.optsWithGlobals<BuildFlags>()),
    );
}

function warnOfIdleFlags(command: Command): void {
  for (const option of command.options) {
    if (IDLE_FLAGS.includes(option.flags) && option.attributeName() in command.opts())
      printWarning(`${option.long} is a flag of kustomize that does nothing in keelson`);
  }
}

/** The parser gives a flag to the outermost command that has it, so one of those that `command` takes is `spared`. */
export function refuseConnectionFlags(command: Command, spared?: string): void {
  for (let parent = command.parent; parent !== null; parent = parent.parent) {
    const given = parent.options.find((option) => option.long !== spared && option.attributeName() in parent.opts());
    if (given !== undefined)
      command.error(`error: ${command.name()} uses no cluster, so it does not take ${given.long}`);
  }
}
