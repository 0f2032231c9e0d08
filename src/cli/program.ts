import { type Command, CommanderError } from 'commander';

import { oneLine } from '../core/errors.js';
import { defineBuild } from './build-command.js';
import { defineClusterCommands, defineConnectionFlags } from './cluster-commands.js';
import { GoStyleCommand } from './go-flags.js';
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

function program(): Command {
  const keelson = new GoStyleCommand('keelson')
    .description('Build kustomizations, apply manifests and read objects, with no field lost on the way.')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(`${oneLine(withoutFlagValue(text))}\n`) })
    .exitOverride();
  defineConnectionFlags(keelson);
  defineBuild(keelson.command('build'));
  defineKustomize(keelson.command('kustomize'));
  defineClusterCommands(keelson);
  return keelson;
}

/** The value of a flag that keelson lacks may be a credential. */
function withoutFlagValue(message: string): string {
  return message.replace(/(unknown option '[^=']*)=.*'/s, "$1'");
}
