// A shell passes `keelson __complete` the words so far, of which the last is the one being typed.
import type { Command, Option } from 'commander';

import type { Client } from '../client/client.js';
import { createClient } from '../client/create-client.js';
import { findResource, preferredOf } from '../client/discovery/rest-mapper.js';
import { listContexts } from '../config/kubeconfig/list-contexts.js';
import { isKeelsonError } from '../core/errors.js';
import { optionOf, subcommandOf } from './go-flags.js';
import { print } from './print.js';

/** Each offers files when keelson offers nothing. */
const SCRIPTS = {
  bash: `_keelson() {
  local words
  read -ra words <<< "\${COMP_LINE:0:COMP_POINT}"
  [[ \${COMP_LINE:COMP_POINT-1:1} == ' ' ]] && words+=('')
  COMPREPLY=($(keelson __complete "\${words[@]:1}" 2> /dev/null))
  # To bash, what follows = or : is a word of its own.
  local typed=\${words[\${#words[@]}-1]}
  local before=\${typed%"\${typed##*[=:]}"}
  COMPREPLY=("\${COMPREPLY[@]#"$before"}")
}
complete -o default -F _keelson keelson
`,
  zsh: `#compdef keelson
_keelson() {
  local -a offers=($(keelson __complete "\${(@)words[2,CURRENT]}" 2> /dev/null))
  (($#offers)) && compadd -a offers || _files
}
compdef _keelson keelson
`,
  fish: `function __keelson
  set -l typed (commandline -ct)
  keelson __complete (commandline -opc)[2..] "$typed" 2> /dev/null | string match -r '.+'; or __fish_complete_path "$typed"
end
complete -c keelson -f -a '(__keelson)'
`,
};
const TAKES_A_TYPE = new Set('get delete edit wait patch label annotate scale image status restart'.split(' '));
const TAKES_A_POD = new Set(['logs', 'exec', 'attach', 'port-forward']);
const PATIENCE_MS = 3000;
/** A name with anything else could mean something to a shell. */
const PLAIN_WORD = /^[\w.:@/=-]+$/;

export function printCompletionScript(shell: keyof typeof SCRIPTS): void {
  print(SCRIPTS[shell]);
}

interface Line {
  command: Command;
  options: Option[];
  arguments: string[];
  values: Partial<Record<string, string>>;
  /** The flag whose value comes next. */
  open?: Option | undefined;
}

export async function printCompletions(keelson: Command, words: string[]): Promise<void> {
  const typed = words.at(-1) ?? '';
  if (words.slice(0, -1).includes('--')) return;
  const line = readLine(keelson, words.slice(0, -1));
  try {
    const offers = (await offersFor(line, typed)).filter((offer) => offer.startsWith(typed) && PLAIN_WORD.test(offer));
    print([...new Set(offers)].map((offer) => `${offer}\n`).join(''));
  } catch (error) {
    // Where the cluster is out of reach, there is nothing to offer.
    if (!isKeelsonError(error)) throw error;
  }
}

function readLine(keelson: Command, words: string[]): Line {
  const line: Line = { command: keelson, options: [...keelson.options], arguments: [], values: {} };
  for (const word of words) {
    const [, flag = '', value] = /^(-[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const option = line.open ?? optionOf(line, flag);
    const inner = subcommandOf(line.command, word);
    const given = line.open === undefined ? value : word;
    line.open = option?.required === true && given === undefined ? option : undefined;
    if (option !== undefined) line.values[option.attributeName()] = given;
    else if (inner !== undefined) Object.assign(line, { command: inner, options: [...line.options, ...inner.options] });
    else if (flag === '') line.arguments.push(word);
  }
  return line;
}

async function offersFor(line: Line, typed: string): Promise<string[]> {
  const {
    command,
    open,
    arguments: [first],
  } = line;
  if (open !== undefined) return valuesFor(open, line);
  const [, flag] = /^(-[^=]+)=/.exec(typed) ?? [];
  if (flag !== undefined) return (await valuesFor(optionOf(line, flag), line)).map((value) => `${flag}=${value}`);
  if (typed.startsWith('-')) return line.options.flatMap(({ long, hidden }) => (hidden ? [] : (long ?? [])));
  if (command.commands.length > 0)
    return command
      .createHelp()
      .visibleCommands(command)
      .map((each) => each.name());
  if (command.name().endsWith('-context')) return contextsOf(line);

  const [takesType, takesPod] = [
    TAKES_A_TYPE.has(command.name()),
    TAKES_A_POD.has(command.name()) && first === undefined,
  ];
  const [, type] = /^([^/]+)\//.exec(typed) ?? [];
  if (!takesType && !takesPod) return [...(command.registeredArguments[0]?.argChoices ?? [])];
  if (type !== undefined) return (await namesOf(line, type)).map((name) => `${type}/${name}`);
  if (takesPod || first !== undefined) return namesOf(line, first ?? 'pods');
  return asking(line, async (kube) => preferredOf(await kube.discover()).map(({ plural }) => plural));
}

async function valuesFor(option: Option | undefined, line: Line): Promise<string[]> {
  if (option?.long === '--context') return contextsOf(line);
  return option?.long === '--namespace' ? namesOf(line, 'namespaces') : (option?.argChoices ?? []);
}

function contextsOf({ values }: Line): string[] {
  return listContexts({ kubeconfig: values['kubeconfig'] }).map(({ name }) => name);
}

function namesOf(line: Line, type: string): Promise<string[]> {
  return asking(line, async (kube) => {
    const { items } = await kube.list(findResource(await kube.discover(), type), { metadataOnly: true });
    return items.map(({ metadata }) => metadata.name);
  });
}

async function asking({ values }: Line, ask: (kube: Client) => Promise<string[]>): Promise<string[]> {
  const { kubeconfig, context, namespace, server } = values;
  const kube = createClient({ kubeconfig, context, namespace, overrides: { server }, timeoutMs: PATIENCE_MS });
  try {
    return await ask(kube);
  } finally {
    kube.close();
  }
}
