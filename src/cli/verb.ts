import type { Option } from 'commander';

import { GoStyleCommand } from './flags/go-style.js';

/** What the arguments of a verb name, so that a shell can complete them. */
export type ArgumentKind = 'resources' | 'pod' | 'context';

/** A command or a subcommand. It adds to commander's builder what keelson's verbs have in common. */
export class Verb extends GoStyleCommand {
  declare readonly commands: readonly Verb[];
  exampleLines: readonly string[] = [];
  argumentKind: ArgumentKind | undefined;
  /** The exit code after a mistake in the flags or arguments. */
  usageExitCode = 1;

  override createCommand(name?: string): Verb {
    return new Verb(name);
  }

  /** Adds a subcommand, and returns that. */
  subcommand(name: string, summary: string): Verb {
    return this.command(name).description(summary);
  }

  /** Adds shared flags. Help lists all flags in the order in which they were added. */
  flags(...flags: (Option | Option[])[]): this {
    for (const flag of flags.flat()) this.addOption(flag);
    return this;
  }

  /** Sets the command lines that end the help, each without the word `keelson`. */
  examples(...lines: string[]): this {
    this.exampleLines = lines;
    return this.addHelpText('after', `\nExamples:\n${lines.map((line) => `  keelson ${line}`).join('\n')}`);
  }

  completes(kind: ArgumentKind): this {
    this.argumentKind = kind;
    return this;
  }

  /** Sets what the verb does. `run` gets the flags, with those of the outer commands, and the arguments. */
  handler<Flags extends object>(run: (flags: Flags, words: string[]) => void | Promise<void>): this {
    return this.action(() => {
      const given = this.processedArgs as (string | string[] | undefined)[];
      return run(
        this.optsWithGlobals<Flags>(),
        given.flatMap((words) => words ?? []),
      );
    });
  }
}
