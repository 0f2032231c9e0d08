// Makes commander read flags as Go's pflag does, which kubectl and kustomize use.
import { Command, type Option, type ParseOptionsResult } from 'commander';

const TRUE = /^(?:1|t|T|true|True|TRUE)$/;
const FALSE = /^(?:0|f|F|false|False|FALSE)$/;

/**
 * A command with pflag's syntax. A switch may be given a value, as in `--wait=false`, and a flag whose value is
 * optional takes it only after `=`, so that in `--dry-run web` the name stays a name. The word after a flag that needs
 * a value is that value, even if an outer command has such a flag, as in `create --namesuffix -s`.
 */
export class GoStyleCommand extends Command {
  #countAfterDashes = 0;

  /** How many arguments follow `--`. Commander drops the dashes, and does not say where they were. */
  get countAfterDashes(): number {
    return this.parent instanceof GoStyleCommand ? this.parent.countAfterDashes : this.#countAfterDashes;
  }

  override parseOptions(given: string[]): ParseOptionsResult {
    const args = [...given];
    const rewritten: string[] = [];
    const switches = new Map<string, boolean>();
    let inner: Command | undefined;
    for (let index = 0; index < args.length; index++) {
      const first = args[index]!.slice(0, 2);
      // Combined short flags are split here, since the last one of `-itn` belongs to an outer command.
      if (/^-\w\w/.test(args[index]!) && (optionOf(this, first) ?? optionOf(inner, first))?.isBoolean() === true)
        args.splice(index, 1, first, `-${args[index]!.slice(2)}`);
      const arg = args[index]!;
      if (arg === '--') {
        this.#countAfterDashes = args.length - index - 1;
        rewritten.push(...args.slice(index));
        break;
      }
      inner = subcommandOf<Command>(inner ?? this, arg) ?? inner;
      const [, flag = arg, value] = /^(-[^=]+)=(.*)$/s.exec(arg) ?? [];
      const option = optionOf(this, flag);
      const { required, long } = option ?? optionOf(inner, flag) ?? {};
      if (option?.isBoolean() === true) switches.set(option.attributeName(), this.#truthOf(flag, value ?? 'true'));
      else if (value !== undefined) rewritten.push(arg);
      else if (option?.optional === true) rewritten.push(`${flag}=${option.presetArg as string}`);
      else if (required === true && index + 1 < args.length) rewritten.push(`${long}=${args[++index]}`);
      else rewritten.push(arg);
    }
    for (const [name, isOn] of switches) this.setOptionValueWithSource(name, isOn, 'cli');
    return super.parseOptions(rewritten);
  }

  #truthOf(flag: string, value: string): boolean {
    if (!TRUE.test(value) && !FALSE.test(value)) this.error(`error: ${flag} takes true or false`);
    return TRUE.test(value);
  }
}

export function subcommandOf<Inner extends Command>(
  command: { commands: readonly Inner[] },
  word: string,
): Inner | undefined {
  return command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
}

export function optionOf(command: Pick<Command, 'options'> | undefined, flag: string): Option | undefined {
  return command?.options.findLast(({ long, short }) => flag === long || flag === short);
}
