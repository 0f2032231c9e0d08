import { deleteApplySet, deleteManifests } from '../../../apply/delete.js';
import type { DeleteManyOptions } from '../../../apply/options.js';
import type { Outcome } from '../../../apply/outcome.js';
import type { Client } from '../../../client/client.js';
import { KeelsonError } from '../../../core/errors.js';
import { qualifiedName } from '../../../core/kind.js';
import { withClient } from '../../connect.js';
import { hasInput, input, readInput } from '../../flags/input.js';
import {
  concurrency,
  deleting,
  type DeletionFlags,
  deletionOf,
  order,
  type RunFlags,
  runOptionsOf,
} from '../../flags/manifests.js';
import { output } from '../../flags/output.js';
import {
  all,
  allNamespaces,
  fieldSelector,
  parseSelection,
  readSelected,
  RESOURCE_ARGS,
  type SelectFlags,
} from '../../flags/selection.js';
import { type Format, timeout } from '../../flags/values.js';
import { dryRun, dryRunOf, dryRunSuffix } from '../../flags/write.js';
import { deletedLine } from '../../printers/object.js';
import { hasPrintedError, print, printWarning } from '../../terminal/print.js';
import { reportingFailures } from '../../terminal/report-run.js';
import type { Verb } from '../../verb.js';

interface DeleteFlags extends RunFlags, DeletionFlags, SelectFlags {
  output?: Format;
  now?: boolean;
}

type Deleter = (kube: Client, options: DeleteManyOptions) => Promise<Outcome<'deleted'>[]>;

export function define(verb: Verb): void {
  verb
    .flags(
      input(),
      deleting(),
      dryRun(),
      output('name'),
      order(),
      fieldSelector(),
      all(),
      allNamespaces(),
      concurrency(),
    )
    .argument('[what...]', RESOURCE_ARGS)
    .completes('resources')
    .option('--applyset <name>', 'delete the members of this ApplySet, and then its parent')
    .option('--ignore-not-found', 'pass over an object that does not exist')
    .option('--force', 'remove Pods at once, without waiting for them to stop')
    .option('--now', 'the same as --grace-period=1')
    .option('--wait', 'with =false, do not wait until the objects are gone', true)
    .option('--timeout <duration>', 'how long to wait (default: no limit)', timeout)
    .examples('delete -f k8s/ --ignore-not-found', 'delete pods -l app=web', 'delete --applyset shop -n shop')
    .handler(runDelete);
}

async function runDelete(flags: DeleteFlags, words: string[]): Promise<void> {
  const gracePeriod = gracePeriodOf(flags);
  const options: DeleteManyOptions = {
    ...runOptionsOf(flags),
    ...deletionOf({ ...flags, gracePeriod }),
    dryRun: dryRunOf(flags),
    wait: flags.wait === true && { timeoutMs: flags.timeout ?? Infinity },
    ignoreNotFound: flags.ignoreNotFound ?? flags.all === true,
    onOutcome: ({ object }) =>
      print(
        `${flags.output?.name ? qualifiedName(object) : deletedLine(object, gracePeriod === 0) + dryRunSuffix(flags)}\n`,
      ),
  };
  const deleter = await deleterFor(words, flags);
  if (gracePeriod === 0)
    printWarning('a Pod that is removed by force may go on running, since nothing waits for it to stop');
  await withClient(flags, (kube) => reportingFailures(deleter(kube, options)));
}

async function deleterFor(words: string[], flags: DeleteFlags): Promise<Deleter> {
  const { applyset } = flags;
  if ([words.length > 0, hasInput(flags), applyset !== undefined].filter(Boolean).length !== 1) {
    throw new KeelsonError('delete needs exactly one of -f, -k, --applyset, and a type with names or a selector');
  }
  if (words.length > 0) return deleterOfSelection(words, flags);
  if (flags.fieldSelector || (applyset !== undefined && (flags.selector || flags.allNamespaces || flags.all))) {
    throw new KeelsonError('these flags select among the objects of a type, and no type is given');
  }
  if (applyset !== undefined) return (kube, options) => deleteApplySet(kube, applyset, options);

  const { objects, sources } = await readInput('delete', flags);
  // kubectl deletes by name, so a uid that was saved in the file is no precondition.
  const named = objects.map((object) => ({ ...object, metadata: { ...object.metadata, uid: undefined } }));
  return async (kube, options) => {
    const outcomes = await deleteManifests(kube, { objects: named, sources }, options);
    if (outcomes.length === 0 && (named.length === 0 || options.ignoreNotFound !== true)) print(NONE_FOUND);
    return outcomes;
  };
}

const NONE_FOUND = 'No resources found\n';

async function deleterOfSelection(words: string[], flags: DeleteFlags): Promise<Deleter> {
  if ((flags.order ?? 'file') !== 'file')
    throw new KeelsonError(`--order=${flags.order} goes with -f, -k or --applyset`);
  const select = await parseSelection('delete', words, flags, { needsChoice: true, allExcludesNames: true });
  return async (kube, options) => {
    const selection = await select(kube);
    const asGiven = { order: 'file', concurrency: flags.concurrency ?? (flags.order === 'file' ? 1 : 16) } as const;
    if (selection.named.length > 0) return deleteManifests(kube, selection.named, { ...options, ...asGiven });

    const listed = await readSelected(kube, selection, flags);
    if (listed.length === 0 && !hasPrintedError()) print(NONE_FOUND);
    const namespace = flags.allNamespaces === true ? undefined : options.namespace;
    return deleteManifests(kube, listed, { ...options, ...asGiven, namespace, ignoreNotFound: true });
  };
}

/** kubectl sends a period of zero, which removes a Pod at once, only when forced to. */
function gracePeriodOf({ gracePeriod = -1, now, force }: DeleteFlags): number {
  if (now === true && gracePeriod >= 0) throw new KeelsonError('--now cannot be combined with --grace-period');
  const seconds = now === true ? 1 : gracePeriod;
  if (force !== true) return seconds === 0 ? 1 : seconds;
  if (seconds > 0) throw new KeelsonError('--force cannot be combined with a grace period above 0');
  return 0;
}
