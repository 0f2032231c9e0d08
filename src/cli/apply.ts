import { apply } from '../apply/apply.js';
import { checkRunOptions } from '../apply/check-options.js';
import type { Outcome } from '../apply/outcome.js';
import { KeelsonError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import { withClient } from './connect.js';
import { readInput } from './input.js';
import { type OutputFlags, printApplied, printObjects } from './output.js';
import { print } from './print.js';
import { reportingFailures } from './report-run.js';
import {
  type DeletionFlags,
  deletionOf,
  dryRunOf,
  dryRunSuffix,
  type MergeFlags,
  mergeOptionsOf,
  flagFor,
} from './run-flags.js';

interface ApplyFlags extends MergeFlags, DeletionFlags, OutputFlags {
  all?: boolean;
  waitReady?: boolean;
  overwrite: boolean;
  subresource?: string;
}

export async function runApply(flags: ApplyFlags): Promise<void> {
  const { output, overwrite, force, subresource } = flags;
  const wait = { timeoutMs: flags.timeout };
  const options = {
    ...mergeOptionsOf(flags, flags.all),
    overwrite,
    recreate: force,
    subresource,
    dryRun: dryRunOf(flags),
    wait: flags.waitReady === true && wait,
    deletion: { ...deletionOf(flags), wait: (flags.wait === true || force === true) && wait },
    onOutcome(outcome: Outcome): void {
      if (output === undefined)
        print(`${qualifiedName(outcome.object)} ${wordFor(outcome, flags)}${dryRunSuffix(flags)}\n`);
      else if (output === 'name') printObjects([outcome.object], flags);
    },
  };
  checkRunOptions('apply', options, flagFor);
  const manifests = await readInput('apply', flags);
  const outcomes = await withClient(flags, (kube) => reportingFailures(apply(kube, manifests, options)));
  if (outcomes?.length === 0) throw new KeelsonError('no objects passed to apply');
  if (outcomes === undefined || output === undefined || output === 'name') return;

  const applied = outcomes.filter(({ action }) => action !== 'pruned').map(({ object }) => object);
  printApplied(applied, flags);
  for (const { object } of outcomes.slice(applied.length)) {
    // kubectl leaves this line out, so that its documents run together.
    if (output === 'yaml') print('---\n');
    printObjects([object], flags);
  }
}

function wordFor({ action }: Outcome, { serverSide }: ApplyFlags): string {
  return serverSide === true && action !== 'pruned' ? 'serverside-applied' : action;
}
