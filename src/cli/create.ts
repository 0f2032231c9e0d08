// create -f and replace.
import { checkRunOptions } from '../apply/check-options.js';
import { createManifests, replaceManifests } from '../apply/create.js';
import type { CreateOptions, ReplaceOptions } from '../apply/options.js';
import { KeelsonError } from '../core/errors.js';
import type { KubeObject } from '../core/object.js';
import { withClient } from './connect.js';
import { deletedLine } from './delete.js';
import { readInput } from './input.js';
import { type OutputFlags, Printer } from './output.js';
import { print } from './print.js';
import { runRaw } from './raw.js';
import { reportingFailures } from './report-run.js';
import {
  type DeletionFlags,
  deletionOf,
  dryRunOf,
  dryRunSuffix,
  flagFor,
  type MergeFlags,
  runOptionsOf,
  validationOf,
} from './run-flags.js';

export interface CreateFlags extends MergeFlags, OutputFlags {
  saveConfig?: boolean;
  raw?: string;
}

export async function runCreate(flags: CreateFlags): Promise<void> {
  if (flags.raw !== undefined) return runRaw('POST', [], flags);
  const printer = new Printer(flags);
  const options: CreateOptions = {
    ...sharedOptionsOf(flags),
    onOutcome: ({ object }) => printer.object(object, `created${dryRunSuffix(flags)}`),
  };
  const manifests = await readInput('create', flags);
  const outcomes = await withClient(flags, (kube) => reportingFailures(createManifests(kube, manifests, options)));
  if (outcomes?.length === 0) throw new KeelsonError('no objects passed to create');
}

export async function runReplace(flags: CreateFlags & DeletionFlags & { subresource?: string }): Promise<void> {
  if (flags.raw !== undefined) return runRaw('PUT', [], flags);
  const { force = false, gracePeriod = -1, timeout } = flags;
  if (!force && (gracePeriod >= 0 || timeout !== undefined))
    throw new KeelsonError('--grace-period and --timeout need --force');
  const printer = new Printer(flags);
  const report = (object: KubeObject): void => printer.object(object, `replaced${dryRunSuffix(flags)}`);
  // kubectl reports every deletion before the first replacement.
  const heldBack: KubeObject[] = [];
  const options: ReplaceOptions = {
    ...sharedOptionsOf(flags),
    subresource: flags.subresource || undefined,
    recreate: force,
    // A period of zero would let a Pod's namesake start while it still runs.
    deletion: { ...deletionOf({ ...flags, gracePeriod: gracePeriod || 1 }), wait: { timeoutMs: timeout || undefined } },
    onOutcome({ action, object }) {
      if (action === 'recreated' && printer.format === undefined) print(`${deletedLine(object, false)}\n`);
      if (action === 'recreated' && printer.format === 'name') printer.object(object);
      if (force) heldBack.push(object);
      else report(object);
    },
  };
  checkRunOptions('replaceManifests', options, flagFor);
  const manifests = await readInput('replace', flags);
  try {
    const outcomes = await withClient(flags, (kube) => reportingFailures(replaceManifests(kube, manifests, options)));
    if (force && outcomes?.length === 0) throw new KeelsonError('no objects passed to replace');
  } finally {
    heldBack.forEach(report);
  }
}

function sharedOptionsOf(flags: CreateFlags): Omit<CreateOptions, 'onOutcome'> {
  const { fieldManager, saveConfig } = flags;
  return {
    ...runOptionsOf(flags),
    dryRun: dryRunOf(flags),
    fieldManager,
    fieldValidation: validationOf(flags),
    saveConfig,
  };
}
