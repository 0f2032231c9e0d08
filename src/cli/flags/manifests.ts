// The flags that apply, diff, create, replace and delete share, and the library's options that they stand for.
import { Option } from 'commander';

import type { CreateOptions, Deletion, MergeOptions, RunOptions } from '../../apply/options.js';
import { KeelsonError } from '../../core/errors.js';
import type { Kind } from '../../core/kind.js';
import { printWarning } from '../terminal/print.js';
import { reportingProgress } from '../terminal/report-run.js';
import { fieldManager } from './common.js';
import type { ConnectionFlags } from './connection.js';
import type { InputFlags } from './input.js';
import { type OutputFlags, printing } from './output.js';
import { append, integer, oneOf } from './values.js';
import { dryRun, type DryRunFlags, dryRunOf, validate, type ValidateFlags, validationOf } from './write.js';

export interface RunFlags extends ConnectionFlags, InputFlags, DryRunFlags {
  order?: RunOptions['order'];
  concurrency?: number;
  applyset?: string;
}

export interface MergeFlags extends RunFlags, ValidateFlags {
  serverSide?: boolean;
  forceConflicts?: boolean;
  fieldManager?: string;
  prune?: boolean;
  pruneAllowlist?: string[];
}

export interface DeletionFlags {
  cascade?: keyof typeof POLICIES;
  gracePeriod?: number;
  timeout?: number;
  wait?: boolean;
  force?: boolean;
}

const POLICIES = { background: 'Background', foreground: 'Foreground', orphan: 'Orphan' } as const;

export interface CreateFlags extends RunFlags, ValidateFlags, OutputFlags {
  fieldManager?: string;
  saveConfig?: boolean;
  raw?: string;
}

export const merging = (): Option[] => [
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

export const order = (): Option =>
  new Option(
    '--order <order>',
    '"stages", "waves" to follow sync waves and depends-on, or "file" for one object at a time',
  ).argParser(oneOf(['stages', 'waves', 'file']));

export const concurrency = (): Option =>
  new Option('--concurrency <count>', 'how many objects go at once (default: 16)').argParser(integer);

export const deleting = (): Option[] => [
  new Option('--cascade [how]', 'what becomes of dependents: background, foreground or orphan')
    .preset('background')
    .argParser(oneOf(['background', 'foreground', 'orphan'], { true: 'background', false: 'orphan' })),
  new Option('--grace-period <seconds>', "how long a Pod gets to stop (default: the Pod's own)").argParser(integer),
];

/** The flags of create and replace. */
export const creating = (manager: string): Option[] => [
  dryRun(),
  validate(),
  fieldManager(manager),
  new Option('--save-config', 'add the annotation by which a later apply knows what to remove'),
  ...printing(),
];

export function runOptionsOf({ namespace, selector, ...flags }: RunFlags): RunOptions {
  return {
    namespace: namespace || undefined,
    labelSelector: selector,
    order: flags.order,
    concurrency: flags.concurrency,
    onWarning: printWarning,
    onProgress: reportingProgress(),
  };
}

export function mergeOptionsOf(flags: MergeFlags, prunesAll: boolean | undefined): MergeOptions {
  const { serverSide, forceConflicts, fieldManager, prune = false, applyset } = flags;
  if (applyset && !prune) throw new KeelsonError('--applyset needs --prune');
  return {
    ...runOptionsOf(flags),
    serverSide,
    forceConflicts,
    fieldManager,
    fieldValidation: validationOf(flags),
    applySet: applyset || undefined,
    prune: prune && prunesAll === true ? 'all' : prune,
    pruneKinds: flags.pruneAllowlist?.map(parseKind),
  };
}

export function deletionOf({ cascade = 'background', gracePeriod = -1 }: DeletionFlags): Deletion {
  return { propagationPolicy: POLICIES[cascade], gracePeriodSeconds: gracePeriod < 0 ? undefined : gracePeriod };
}

export function createOptionsOf(flags: CreateFlags): Omit<CreateOptions, 'onOutcome'> {
  return {
    ...runOptionsOf(flags),
    dryRun: dryRunOf(flags),
    fieldManager: flags.fieldManager,
    fieldValidation: validationOf(flags),
    saveConfig: flags.saveConfig,
  };
}

const FLAG_NAMES: Record<string, string> = {
  applySet: '--applyset',
  labelSelector: '-l',
  pruneKinds: '--prune-allowlist',
  recreate: '--force',
  rollback: '--rollback-on-failure',
  "prune: 'all'": '--all',
};

/** The flag that sets one of the library's options, so that an error about the option can name the flag. */
export function flagFor(option: string): string {
  const flag = option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`).replace(/: '(.*)'/, '=$1');
  return FLAG_NAMES[option] ?? `--${flag}`;
}

function parseKind(text: string): Kind {
  const [group, version, kind, extra] = text.split('/');
  if (!version || !kind || extra !== undefined) {
    throw new KeelsonError(`--prune-allowlist takes GROUP/VERSION/KIND, such as core/v1/Secret, and not "${text}"`);
  }
  return { apiVersion: group === 'core' || group === '' ? version : `${group}/${version}`, kind };
}
