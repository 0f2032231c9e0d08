import { checkRunOptions } from '../../../apply/check-options.js';
import { diff } from '../../../apply/diff/diff.js';
import { type Change, isApplyError } from '../../../apply/outcome.js';
import type { Client } from '../../../client/client.js';
import { isKeelsonError } from '../../../core/errors.js';
import { withClient } from '../../connect.js';
import { input, readInput } from '../../flags/input.js';
import { flagFor, type MergeFlags, mergeOptionsOf, merging } from '../../flags/manifests.js';
import { managedFields } from '../../flags/output.js';
import { validate } from '../../flags/write.js';
import { colourDiff } from '../../printers/diff.js';
import { runExternalDiff } from '../../terminal/external-diff.js';
import { print, printFailure, showProgress } from '../../terminal/print.js';
import { reportingFailures } from '../../terminal/report-run.js';
import type { Verb } from '../../verb.js';

type DiffFlags = MergeFlags & { showManagedFields?: boolean };

/** As with kubectl, exit code 1 means a difference, so an error is 2. */
const ERROR_EXIT_CODE = 2;

export function define(verb: Verb): void {
  verb.usageExitCode = ERROR_EXIT_CODE;
  verb
    .flags(input(), merging(), managedFields(), validate('warn'))
    .examples('diff -k overlays/prod', 'diff -f k8s/ --server-side')
    .handler(runDiff);
}

async function runDiff(flags: DiffFlags): Promise<void> {
  const status = await printChanges(flags).catch((error: unknown) => {
    if (!isKeelsonError(error)) throw error;
    printFailure(error);
  });
  process.exitCode = status === undefined || process.exitCode === 1 ? ERROR_EXIT_CODE : status;
}

async function printChanges(flags: DiffFlags): Promise<number | undefined> {
  // kubectl's diff has no --all, and prunes everything if there is no selector.
  const prunesAll = !flags.selector && !flags.applyset;
  const options = { ...mergeOptionsOf(flags, prunesAll), showManagedFields: flags.showManagedFields };
  checkRunOptions('diff', options, flagFor);
  const manifests = await readInput('diff', flags);
  const compare = async (kube: Client): Promise<number> => {
    const changes = await diff(kube, manifests, options).catch(async (error: unknown) => {
      if (isApplyError(error)) await show(error.changes);
      throw error;
    });
    return show(changes);
  };
  return withClient(flags, (kube) => reportingFailures(compare(kube)));
}

/** Prints the changes, and gives the exit code. */
async function show(changes: readonly Change[]): Promise<number> {
  showProgress('');
  const program = process.env['KUBECTL_EXTERNAL_DIFF']?.trim();
  if (program) return runExternalDiff(program, changes);
  const hasColours = process.stdout.isTTY && process.stdout.hasColors();
  for (const { text } of changes) print(hasColours ? colourDiff(text) : text);
  return changes.length > 0 ? 1 : 0;
}
