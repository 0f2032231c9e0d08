import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';

import { oneLine } from '../core/errors.js';
import type { ApplyFlags } from './apply.js';
import { BUG_COMPATIBLE, defineBuild } from './build-command.js';
import { collect, shortFlagValue } from './flags.js';
import type { GetFlags } from './get.js';
import { defineKustomize } from './kustomize-command.js';

/** Parses a command line, and runs its verb. */
export async function runProgram(args: string[]): Promise<void> {
  try {
    await program().parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode;
  }
}

/** Each verb's code is loaded only when it runs. */
function program(): Command {
  const keelson = new Command('keelson')
    .description('Build kustomizations, apply manifests and read objects, with no field lost on the way.')
    .option('--kubeconfig <file>', 'the kubeconfig to use, in place of $KUBECONFIG or ~/.kube/config')
    .option('--context <name>', 'the context to use, in place of the current one')
    .option('-n, --namespace <name>', "the namespace to use, in place of the context's", shortFlagValue)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(`${oneLine(withoutFlagValue(text))}\n`) })
    .exitOverride();

  defineBuild(keelson.command('build'));
  defineKustomize(keelson.command('kustomize'));

  keelson
    .command('apply')
    .description('make the cluster hold the given objects, as kubectl apply does')
    .option('-f, --filename <path>', 'a file, a folder, or - for standard input; may be repeated', collect)
    .addOption(
      new Option('-k, --kustomize <folder>', 'the folder of a kustomization')
        .argParser(shortFlagValue)
        .conflicts(['filename', 'recursive']),
    )
    .addOption(new Option(...BUG_COMPATIBLE).conflicts('filename'))
    .option('-R, --recursive', 'also read the folders inside a folder')
    .action(async (_, command: Command) =>
      (await import('./apply.js')).runApply(command.optsWithGlobals<ApplyFlags>()),
    );

  keelson
    .command('get')
    .description('print objects of any kind')
    .argument('<what...>', 'TYPE, TYPE NAME… or TYPE/NAME…, such as "deployments" or "cm/settings"')
    .option('-o, --output <format>', 'json, yaml or name', outputFormat)
    .option('-l, --selector <selector>', 'a label selector, such as tier=web', shortFlagValue)
    .option('-A, --all-namespaces', 'list across all namespaces')
    .option('--show-managed-fields', 'keep metadata.managedFields in the output')
    .action(async (words: string[], _, command: Command) =>
      (await import('./get.js')).runGet(words, command.optsWithGlobals<GetFlags>()),
    );

  return keelson;
}

function outputFormat(value: string): GetFlags['output'] {
  const format = shortFlagValue(value);
  if (format === 'json' || format === 'yaml' || format === 'name') return format;
  throw new InvalidArgumentError('keelson supports json, yaml and name.');
}

/** The value of a flag that keelson lacks may be a credential. */
function withoutFlagValue(message: string): string {
  return message.replace(/(unknown option '[^=']*)=.*'/s, "$1'");
}
