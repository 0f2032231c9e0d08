import { Command, type Option, type ParseOptionsResult } from 'commander';

const TRUE = /^(?:1|t|T|true|True|TRUE)$/;
const FALSE = /^(?:0|f|F|false|False|FALSE)$/;

/**
 * Reads flags as Go programs do. A switch may be given a value, as in `--wait=false`, and a flag whose value is
 * optional takes it only after `=`, so that in `--dry-run web` the name stays a name.
 */
export class GoStyleCommand extends Command {
  override createCommand(name?: string): Command {
    return new GoStyleCommand(name);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const rewritten: string[] = [];
    const switches = new Map<string, boolean>();
    let isValue = false;
    for (const [index, arg] of args.entries()) {
      if (arg === '--' && !isValue) {
        rewritten.push(...args.slice(index));
        break;
      }
      const [, flag = arg, value] = /^(-[^=]+)=(.*)$/s.exec(arg) ?? [];
      const option: Option | undefined = isValue ? undefined : this.#optionFor(flag);
      isValue = option?.required === true && value === undefined;
      if (option?.isBoolean() === true) switches.set(option.attributeName(), this.#truthOf(flag, value ?? 'true'));
      else if (option?.optional === true && value === undefined) rewritten.push(`${flag}=${presetOf(option)}`);
      else rewritten.push(arg);
    }
    for (const [name, isOn] of switches) this.setOptionValueWithSource(name, isOn, 'cli');
    return super.parseOptions(rewritten);
  }

  #optionFor(flag: string): Option | undefined {
    return this.options.find(({ long, short }) => flag === long || flag === short);
  }

  #truthOf(flag: string, value: string): boolean {
    if (!TRUE.test(value) && !FALSE.test(value)) this.error(`error: ${flag} takes true or false`);
    return TRUE.test(value);
  }
}

function presetOf({ presetArg }: Option): string {
  return presetArg as string;
}
