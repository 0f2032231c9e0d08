// The flags that several verbs have.
import { type Command, Option } from 'commander';

import { BUG_COMPATIBLE } from './build-command.js';
import { append, collectList, formatAmong, integer, oneOf, shortFlagValue, timeout } from './flags.js';

/** Adds a verb with some of these flags. */
export function verb(parent: Command, name: string, description: string, ...flags: (Option | Option[])[]): Command {
  return flags.flat().reduce((command, flag) => command.addOption(flag), parent.command(name).description(description));
}

/** These may come before or after any verb. */
export function defineConnectionFlags(command: Command): void {
  command
    .optionsGroup('Connection:')
    .option('--kubeconfig <file>', 'the kubeconfig to use, in place of $KUBECONFIG or ~/.kube/config')
    .option('--context <name>', 'the context to use, in place of the current one')
    .option('-n, --namespace <name>', "the namespace to use, in place of the context's", shortFlagValue)
    .option('--cluster <name>', "the kubeconfig's cluster to use, in place of the context's")
    .option('--user <name>', "the kubeconfig's user to be, in place of the context's")
    .option('-s, --server <url>', 'the API server', shortFlagValue)
    .option('--certificate-authority <file>', 'the authority that signed its certificate')
    .option('--tls-server-name <name>', 'the name in its certificate, if not its host name')
    .option('--insecure-skip-tls-verify', 'do not check its certificate')
    .option('--token <token>', 'a bearer token')
    .option('--username <name>', 'a name for basic authentication')
    .option('--password <password>', 'its password')
    .option('--client-certificate <file>', 'a client certificate')
    .option('--client-key <file>', 'its key')
    .option('--as <user>', 'the user to impersonate')
    .option('--as-group <group>', 'a group to impersonate; may be repeated', append)
    .option('--as-uid <uid>', 'the uid to impersonate')
    .option('--request-timeout <duration>', 'how long one request may take; 0 is no limit (default: 90s)', timeout)
    .option('--warnings-as-errors', 'exit with 1 if the server gives a warning')
    .option('--disable-compression', 'ask for replies without gzip')
    .option('-v, --v <level>', 'log to standard error: 6 requests, 7 their headers, 8 to 10 bodies', (level) =>
      integer(shortFlagValue(level)),
    )
    .optionsGroup('Options:');
}

export const WHAT: string = 'TYPE, TYPE NAME… or TYPE/NAME…, such as "deployments" or "cm/settings"';

export const input = (): Option[] => [...files(), selector()];

export const files = (): Option[] => [
  new Option('-f, --filename <path>', 'a file, a folder, a URL, or - for standard input; may be repeated').argParser(
    collectList,
  ),
  new Option('-R, --recursive', 'also read the folders inside a folder'),
  new Option('-k, --kustomize <folder>', 'the folder of a kustomization')
    .argParser(shortFlagValue)
    .conflicts('filename'),
  new Option(...BUG_COMPATIBLE).conflicts('filename'),
];

export const deleting = (): Option[] => [
  new Option('--cascade [how]', 'what becomes of dependents: background, foreground or orphan')
    .preset('background')
    .argParser(oneOf(['background', 'foreground', 'orphan'], { true: 'background', false: 'orphan' })),
  new Option('--grace-period <seconds>', "how long a Pod gets to stop (default: the Pod's own)").argParser(integer),
];

export const selector = (): Option =>
  new Option('-l, --selector <selector>', 'a label selector, such as tier=web').argParser(shortFlagValue);

export const dryRun = (): Option =>
  new Option('--dry-run [where]', 'store nothing; "server" has the server check each write, and "client" sends none')
    .preset('client')
    .argParser(oneOf(['none', 'client', 'server'], { true: 'client', false: 'none' }));

export const validate = (usual: string = 'strict'): Option =>
  new Option('--validate [level]', 'what an unknown field does: strict, warn or ignore')
    .default(usual)
    .preset('strict')
    .argParser(oneOf(['strict', 'warn', 'ignore'], { true: 'strict', false: 'ignore' }));

export const output = (...formats: string[]): Option =>
  new Option('-o, --output <format>', 'what to print').choices(formats).argParser(formatAmong(formats));

export const managedFields = (): Option => new Option('--show-managed-fields', 'show metadata.managedFields');

/** `-o` for a verb that prints objects, with any formats of its own. */
export const printing = (...more: string[]): Option[] => [
  output('json', 'yaml', 'name', ...more, 'jsonpath', 'jsonpath-file', 'jsonpath-as-json'),
  new Option('--template <text>', 'with -o jsonpath, the template'),
  new Option('--allow-missing-template-keys', 'with =false, a field that a template lacks is an error'),
  managedFields(),
];

export const fieldSelector = (): Option =>
  new Option('--field-selector <selector>', 'a field selector, such as status.phase=Failed');

export const all = (): Option => new Option('--all', 'select every object of the types');

export const allNamespaces = (): Option => new Option('-A, --all-namespaces', 'look in all namespaces');

export const subresource = (): Option => new Option('--subresource <name>', 'a subresource, such as status');

export const fieldManager = (usual: string): Option =>
  new Option('--field-manager <name>', "the writer's name in managedFields").default(usual);

/** To the parser, a flag that begins with --no- is the opposite of another, and this one is not. */
export const negative = (flag: string, description: string): Option =>
  Object.assign(new Option(flag, description), { negate: false });

export const noHeaders = (): Option => negative('--no-headers', 'print no headings');
