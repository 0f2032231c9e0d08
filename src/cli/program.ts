import { type Command, CommanderError } from 'commander';

import { oneLine } from '../core/errors.js';
import { defineBuild } from './build-command.js';
import { defineClusterCommands, defineConnectionFlags } from './cluster-commands.js';
import { GoStyleCommand } from './go-flags.js';
import { defineKustomize } from './kustomize-command.js';
import { definePodCommands } from './pod-commands.js';

/** Parses a command line, and runs its verb. */
export async function runProgram(args: string[]): Promise<void> {
  const keelson = program(args);
  const ordered = withVerbFirst(keelson, args);
  try {
    await keelson.parseAsync(ordered, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // To diff, 1 means a difference.
    process.exitCode = ordered[0] === 'diff' ? error.exitCode && 2 : error.exitCode;
  }
}

/** kubectl takes any of a verb's flags before the verb, and assumes that one which it does not know yet has a value. */
function withVerbFirst(keelson: Command, args: string[]): string[] {
  for (let index = 0; index < args.length; index++) {
    const arg = args[index]!;
    if (!arg.startsWith('-')) return [arg, ...args.toSpliced(index, 1)];
    const isSwitch = keelson.options.some((option) => option.long === arg && option.isBoolean());
    if (!isSwitch && /^(?:--[^=]*|-.)$/.test(arg) && arg !== '--help' && arg !== '-h') index++;
  }
  return args;
}

function program(args: string[]): Command {
  const keelson = new GoStyleCommand('keelson')
    .description(
      'Build kustomizations, apply manifests, read objects and reach into Pods, with no field lost on the way.',
    )
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(`${oneLine(withoutFlagValue(text))}\n`) })
    .exitOverride();
  defineConnectionFlags(keelson);
  defineBuild(keelson.command('build'));
  defineKustomize(keelson.command('kustomize'));
  defineClusterCommands(keelson);
  definePodCommands(keelson, args);
  return keelson;
}

/** The value of a flag that keelson lacks may be a credential. */
function withoutFlagValue(message: string): string {
  return message.replace(/(unknown option '[^=']*)=.*'/s, "$1'");
}
