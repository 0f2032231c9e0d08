import { Argument, type Command, CommanderError } from 'commander';

import { KeelsonError, oneLine } from '../core/errors.js';
import { defineApplyCommands } from './apply-commands.js';
import { defineBuild } from './build-command.js';
import { defineChangeCommands } from './change-commands.js';
import { defineConfig } from './config-command.js';
import { defineCreateCommands } from './create-commands.js';
import { addExamples } from './examples.js';
import { LACKING_FLAGS, withVerbsFirst } from './find-verb.js';
import { GoStyleCommand } from './go-flags.js';
import { defineKustomize } from './kustomize-command.js';
import { definePodCommands } from './pod-commands.js';
import { print, printRaw } from './print.js';
import { defineReadCommands } from './read-commands.js';
import { defineConnectionFlags } from './shared-flags.js';

/** Parses a command line, and runs its verb. */
export async function runProgram(args: string[]): Promise<void> {
  // Node has put this in place of any byte that is not UTF-8, so what was written is lost.
  const garbled = args.findIndex((arg) => arg.includes('\ufffd'));
  if (garbled >= 0)
    throw new KeelsonError(`argument ${garbled + 1} is not valid UTF-8 text; pass such bytes in a file`);
  const keelson = program(args);
  if (args[0] === '__complete') return (await import('./completion.js')).printCompletions(keelson, args.slice(1));
  const ordered = withVerbsFirst(keelson, args);
  try {
    await keelson.parseAsync(ordered, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // To diff, 1 means a difference.
    process.exitCode = ordered[0] === 'diff' ? error.exitCode && 2 : error.exitCode;
  }
}

function program(args: string[]): Command {
  const keelson = new GoStyleCommand('keelson')
    .description(
      'Build kustomizations, apply manifests, read and change objects, and reach into Pods, with no field lost on the way.',
    )
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: print,
      writeErr: printRaw,
      outputError: (text, write) => write(`${oneLine(withLackingFlag(withoutFlagValue(text)))}\n`),
    })
    .exitOverride();
  defineConnectionFlags(keelson);
  defineBuild(keelson.command('build'));
  defineKustomize(keelson.command('kustomize'));
  defineApplyCommands(keelson);
  defineCreateCommands(keelson);
  defineChangeCommands(keelson);
  defineReadCommands(keelson);
  definePodCommands(keelson, args);
  defineConfig(keelson);
  keelson
    .command('completion')
    .description('print the script by which a shell completes verbs, flags and names')
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .action(async (shell: 'bash' | 'zsh' | 'fish') => (await import('./completion.js')).printCompletionScript(shell));
  addExamples(keelson);
  return keelson;
}

/** The value of a flag that keelson lacks may be a credential. */
function withoutFlagValue(message: string): string {
  return message.replace(/(unknown option '[^=']*)=.*'/s, "$1'");
}

function withLackingFlag(message: string): string {
  const [, flag = ''] = /unknown option '--([^']*)'/.exec(message) ?? [];
  return LACKING_FLAGS.includes(flag) ? `error: keelson lacks kubectl's --${flag}` : message;
}
