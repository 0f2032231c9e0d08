import { deleteApplySet, deleteManifests } from '../apply/delete.js';
import type { DeleteManyOptions } from '../apply/options.js';
import type { Outcome } from '../apply/outcome.js';
import type { Client } from '../client/client.js';
import { KeelsonError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { withClient } from './connect.js';
import type { Format } from './flags.js';
import { hasInput, readInput } from './input.js';
import { hasPrintedError, print, printWarning } from './print.js';
import { readSelection } from './read-selection.js';
import { reportingFailures } from './report-run.js';
import { type DeletionFlags, deletionOf, dryRunOf, dryRunSuffix, type RunFlags, runOptionsOf } from './run-flags.js';
import { parseSelection, type SelectFlags } from './select.js';

interface DeleteFlags extends RunFlags, DeletionFlags, SelectFlags {
  output?: Format;
  now?: boolean;
}

type Deleter = (kube: Client, options: DeleteManyOptions) => Promise<Outcome<'deleted'>[]>;

export async function runDelete(words: string[], flags: DeleteFlags): Promise<void> {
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
  // To kubectl a file names an object, whichever uid that had when the file was saved.
  const named = objects.map((object) => ({ ...object, metadata: { ...object.metadata, uid: undefined } }));
  return async (kube, options) => {
    const outcomes = await deleteManifests(kube, { objects: named, sources }, options);
    if (outcomes.length === 0 && (named.length === 0 || options.ignoreNotFound !== true)) print(NONE_FOUND);
    return outcomes;
  };
}

const NONE_FOUND = 'No resources found\n';

async function deleterOfSelection(words: string[], flags: DeleteFlags): Promise<Deleter> {
  if (flags.order === 'stages') throw new KeelsonError('--order=stages goes with -f, -k or --applyset');
  const select = await parseSelection('delete', words, flags, { needsChoice: true, allExcludesNames: true });
  return async (kube, options) => {
    const selection = await select(kube);
    const asGiven = { order: 'file', concurrency: flags.concurrency ?? (flags.order === 'file' ? 1 : 16) } as const;
    if (selection.named.length > 0) return deleteManifests(kube, selection.named, { ...options, ...asGiven });

    const listed = await readSelection(kube, selection, flags);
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

export function deletedLine(object: KubeObject, isForced: boolean): string {
  const { name, namespace } = object.metadata;
  const place = namespace === undefined ? '' : ` from ${namespace} namespace`;
  return `${qualifiedName(object).split('/')[0]} "${name}" ${isForced ? 'force ' : ''}deleted${place}`;
}
