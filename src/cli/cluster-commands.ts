// The verbs that talk to a cluster, and their flags. Each verb's code is loaded only when it runs.
import { type Command, Option } from 'commander';

import { BUG_COMPATIBLE } from './build-command.js';
import { append, collectList, integer, oneOf, shortFlagValue, timeout } from './flags.js';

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

export function defineClusterCommands(keelson: Command): void {
  const verb = (name: string, description: string, ...flags: Option[][]): Command =>
    flags.flat().reduce((command, flag) => command.addOption(flag), keelson.command(name).description(description));

  verb('apply', 'make the cluster hold the given objects', input(), merging(), deleting(), [dryRun(), validate()])
    .addOption(output('json', 'yaml', 'name'))
    .addOption(order())
    .option('--all', 'with --prune, prune whatever the labels are')
    .option('--wait-ready', 'wait until the objects are ready, before pruning')
    .option('--timeout <duration>', 'how long each wait may take; 0 is no limit (default: 5m)', timeout)
    .option('--overwrite', 'with =false, refuse to change a value that an object holds', true)
    .option('--force', 'delete an object and make it anew, if it cannot be changed in place')
    .option('--wait', 'wait until what is pruned is gone')
    .option('--subresource <name>', 'with --server-side, apply to a subresource, such as status')
    .action(async (_, command: Command) => (await import('./apply.js')).runApply(command.optsWithGlobals()));

  verb(
    'diff',
    'show what apply would change; exits with 0 for nothing, 1 for something, 2 for an error',
    input(),
    merging(),
  )
    .addOption(validate('warn'))
    .action(async (_, command: Command) => (await import('./diff.js')).runDiff(command.optsWithGlobals()));

  verb('delete', 'delete objects, by file, name or label', input(), deleting(), [dryRun(), output('name'), order()])
    .argument('[what...]', WHAT)
    .addOption(concurrency())
    .option('--field-selector <selector>', 'a field selector, such as status.phase=Failed')
    .option('--all', 'delete every object of the types')
    .option('-A, --all-namespaces', 'look in all namespaces')
    .option('--applyset <name>', 'delete the members of this ApplySet, and then its parent')
    .option('--ignore-not-found', 'pass over an object that does not exist')
    .option('--force', 'remove Pods at once, without waiting for them to stop')
    .option('--now', 'the same as --grace-period=1')
    .option('--wait', 'with =false, do not wait until the objects are gone', true)
    .option('--timeout <duration>', 'how long to wait (default: no limit)', timeout)
    .action(async (words: string[], _, command: Command) =>
      (await import('./delete.js')).runDelete(words, command.optsWithGlobals()),
    );

  verb('edit', 'change objects in $KUBE_EDITOR or $EDITOR', input(), [
    validate(),
    output('yaml', 'json'),
    managedFields(),
  ])
    .argument('[what...]', WHAT)
    .option('--decode', "show a Secret's values as plain text")
    .option('--field-manager <name>', "the writer's name in managedFields (default: kubectl-edit)")
    .option('--subresource <name>', 'edit a subresource, such as status')
    .action(async (words: string[], _, command: Command) =>
      (await import('./edit.js')).runEdit(words, command.optsWithGlobals()),
    );

  verb('get', 'print objects of any kind', [output('json', 'yaml', 'name'), selector(), managedFields()])
    .argument('<what...>', WHAT)
    .option('-A, --all-namespaces', 'list across all namespaces')
    .action(async (words: string[], _, command: Command) =>
      (await import('./get.js')).runGet(words, command.optsWithGlobals()),
    );

  verb('types', 'write TypeScript types for custom kinds', files())
    .option('--from-cluster', "read the server's schemas, in place of definitions in files")
    .requiredOption('-o, --output <folder>', 'where to write GROUP/VERSION.ts', shortFlagValue)
    .option(
      '--group <group>',
      'an API group to cover; may be repeated (default: all but the built-in ones)',
      collectList,
    )
    .option(
      '--int64 <type>',
      'how a 64-bit integer is read: number, or union for number | bigint',
      oneOf(['number', 'union']),
    )
    .action(async (_, command: Command) => (await import('./types.js')).runTypes(command.optsWithGlobals()));
}

const WHAT = 'TYPE, TYPE NAME… or TYPE/NAME…, such as "deployments" or "cm/settings"';

const input = (): Option[] => [...files(), selector()];

const files = (): Option[] => [
  new Option('-f, --filename <path>', 'a file, a folder, a URL, or - for standard input; may be repeated').argParser(
    collectList,
  ),
  new Option('-R, --recursive', 'also read the folders inside a folder'),
  new Option('-k, --kustomize <folder>', 'the folder of a kustomization')
    .argParser(shortFlagValue)
    .conflicts('filename'),
  new Option(...BUG_COMPATIBLE).conflicts('filename'),
];

const merging = (): Option[] => [
  new Option('--server-side', 'have the server merge, and track who owns each field'),
  new Option('--force-conflicts', 'with --server-side, take over fields that others own'),
  new Option('--field-manager <name>', "the writer's name in managedFields (default: kubectl's)"),
  new Option('--prune', 'delete what was applied before and has left the input'),
  new Option('--applyset <name>', 'with --prune, the parent of the set: a Secret, or TYPE/NAME'),
  new Option('--prune-allowlist <kind>', 'with -l, a kind to prune, such as core/v1/Secret; may be repeated').argParser(
    append,
  ),
  concurrency(),
  managedFields(),
];

const deleting = (): Option[] => [
  new Option('--cascade [how]', 'what becomes of dependents: background, foreground or orphan')
    .preset('background')
    .argParser(oneOf(['background', 'foreground', 'orphan'], { true: 'background', false: 'orphan' })),
  new Option('--grace-period <seconds>', "how long a Pod gets to stop (default: the Pod's own)").argParser(integer),
];

export const selector = (): Option =>
  new Option('-l, --selector <selector>', 'a label selector, such as tier=web').argParser(shortFlagValue);

const dryRun = (): Option =>
  new Option('--dry-run [where]', 'store nothing; "server" has the server check each write, and "client" sends none')
    .preset('client')
    .argParser(oneOf(['none', 'client', 'server'], { true: 'client', false: 'none' }));

const validate = (usual: string = 'strict'): Option =>
  new Option('--validate [level]', 'what an unknown field does: strict, warn or ignore')
    .default(usual)
    .preset('strict')
    .argParser(oneOf(['strict', 'warn', 'ignore'], { true: 'strict', false: 'ignore' }));

const output = (...formats: string[]): Option =>
  new Option('-o, --output <format>', formats.join(', ')).argParser(oneOf(formats));

const order = (): Option =>
  new Option('--order <order>', '"stages", or "file" for one object at a time, as given').argParser(
    oneOf(['stages', 'file']),
  );

const concurrency = (): Option =>
  new Option('--concurrency <count>', 'how many objects go at once (default: 16)').argParser(integer);

const managedFields = (): Option => new Option('--show-managed-fields', 'show metadata.managedFields');
