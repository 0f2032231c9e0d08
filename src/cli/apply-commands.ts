// The verbs that work on manifests, and their flags. Each verb's code is loaded only when it runs.
import { type Command, Option } from 'commander';

import { append, collectList, integer, oneOf, shortFlagValue, timeout } from './flags.js';
import {
  all,
  allNamespaces,
  deleting,
  dryRun,
  fieldSelector,
  files,
  input,
  managedFields,
  output,
  printing,
  subresource,
  validate,
  verb,
  WHAT,
} from './shared-flags.js';

export function defineApplyCommands(keelson: Command): void {
  verb(
    keelson,
    'apply',
    'make the cluster hold the given objects',
    input(),
    merging(),
    deleting(),
    printing(),
    dryRun(),
    validate(),
  )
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
    keelson,
    'diff',
    'show what apply would change; exits with 0 for nothing, 1 for something, 2 for an error',
    input(),
    merging(),
    managedFields(),
  )
    .addOption(validate('warn'))
    .action(async (_, command: Command) => (await import('./diff.js')).runDiff(command.optsWithGlobals()));

  verb(keelson, 'delete', 'delete objects, by file, name or label', input(), deleting(), [
    dryRun(),
    output('name'),
    order(),
    fieldSelector(),
    all(),
    allNamespaces(),
  ])
    .argument('[what...]', WHAT)
    .addOption(concurrency())
    .option('--applyset <name>', 'delete the members of this ApplySet, and then its parent')
    .option('--ignore-not-found', 'pass over an object that does not exist')
    .option('--force', 'remove Pods at once, without waiting for them to stop')
    .option('--now', 'the same as --grace-period=1')
    .option('--wait', 'with =false, do not wait until the objects are gone', true)
    .option('--timeout <duration>', 'how long to wait (default: no limit)', timeout)
    .action(async (words: string[], _, command: Command) =>
      (await import('./delete.js')).runDelete(words, command.optsWithGlobals()),
    );

  verb(keelson, 'edit', 'change objects in $KUBE_EDITOR or $EDITOR', input(), [
    validate(),
    output('yaml', 'json'),
    managedFields(),
    subresource(),
  ])
    .argument('[what...]', WHAT)
    .option('--decode', "show a Secret's values as plain text")
    .option('--field-manager <name>', "the writer's name in managedFields (default: kubectl-edit)")
    .action(async (words: string[], _, command: Command) =>
      (await import('./edit.js')).runEdit(words, command.optsWithGlobals()),
    );

  verb(keelson, 'types', 'write TypeScript types for custom kinds', files())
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
    .action(async (_, command: Command) => (await import('./generate-types.js')).runTypes(command.optsWithGlobals()));
}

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
];

const order = (): Option =>
  new Option('--order <order>', '"stages", or "file" for one object at a time, as given').argParser(
    oneOf(['stages', 'file']),
  );

const concurrency = (): Option =>
  new Option('--concurrency <count>', 'how many objects go at once (default: 16)').argParser(integer);
