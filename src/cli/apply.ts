import { apply } from '../apply/apply.js';
import { checkRunOptions } from '../apply/check-options.js';
import type { Outcome } from '../apply/outcome.js';
import { KeelsonError } from '../core/errors.js';
import type { Json } from '../core/json/data.js';
import { stringifyGoJson } from '../core/json/stringify-json.js';
import { withClient } from './connect.js';
import { readInput } from './input.js';
import { type OutputFlags, Printer } from './output.js';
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
  const { overwrite, force, subresource } = flags;
  const printer = new Printer(flags);
  const printsAtOnce = printer.format === undefined || printer.format === 'name';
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
      if (printsAtOnce) printer.object(outcome.object, wordFor(outcome, flags) + dryRunSuffix(flags));
    },
  };
  checkRunOptions('apply', options, flagFor);
  const manifests = await readInput('apply', flags);
  const outcomes = await withClient(flags, (kube) => reportingFailures(apply(kube, manifests, options)));
  if (outcomes?.length === 0) throw new KeelsonError('no objects passed to apply');
  if (outcomes === undefined || printsAtOnce) return;

  const applied = outcomes.filter(({ action }) => action !== 'pruned').map(({ object }) => object);
  if (applied.length === 1) printer.object(applied[0]!);
  else if (printer.format === 'json') printOrderedList(applied.map((object) => printer.shown(object)));
  else printer.list(applied, {});
  for (const { object } of outcomes.slice(applied.length)) printer.object(object);
}

/** Unlike those of the List that `get` prints, this one's own fields are not sorted. */
function printOrderedList(objects: object[]): void {
  const items = stringifyGoJson({ items: objects as Json[] }, 4).slice('{'.length);
  print(`{\n    "kind": "List",\n    "apiVersion": "v1",\n    "metadata": {},${items}\n`);
}

function wordFor({ action }: Outcome, { serverSide }: ApplyFlags): string {
  return serverSide === true && action !== 'pruned' ? 'serverside-applied' : action;
}
