// Turns the flags that apply, diff and delete share into the library's options.
import type { Deletion, DryRun, MergeOptions, RunOptions } from '../apply/options.js';
import type { WriteOptions } from '../client/options.js';
import { KeelsonError } from '../core/errors.js';
import type { Kind } from '../core/kind.js';
import type { ConnectionFlags } from './connect.js';
import type { InputFlags } from './input.js';
import { printWarning } from './print.js';
import { reportProgress } from './report-run.js';

export interface RunFlags extends ConnectionFlags, InputFlags {
  order?: 'stages' | 'file';
  concurrency?: number;
  dryRun?: 'none' | 'client' | 'server';
  applyset?: string;
}

export interface MergeFlags extends RunFlags {
  serverSide?: boolean;
  forceConflicts?: boolean;
  fieldManager?: string;
  validate: keyof typeof VALIDATIONS;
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

const VALIDATIONS = { strict: 'Strict', warn: 'Warn', ignore: 'Ignore' } as const;
const POLICIES = { background: 'Background', foreground: 'Foreground', orphan: 'Orphan' } as const;

export function runOptionsOf({ namespace, selector, order, concurrency }: RunFlags): RunOptions {
  return {
    namespace: namespace || undefined,
    labelSelector: selector,
    order,
    concurrency,
    onWarning: printWarning,
    onProgress: reportProgress,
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

export function validationOf({ validate }: Pick<MergeFlags, 'validate'>): WriteOptions['fieldValidation'] {
  return VALIDATIONS[validate];
}

export function deletionOf({ cascade = 'background', gracePeriod = -1 }: DeletionFlags): Deletion {
  return { propagationPolicy: POLICIES[cascade], gracePeriodSeconds: gracePeriod < 0 ? undefined : gracePeriod };
}

export function dryRunOf({ dryRun = 'none' }: RunFlags): DryRun {
  return dryRun !== 'none' && dryRun;
}

/** What kubectl adds to each line. */
export function dryRunSuffix({ dryRun = 'none' }: RunFlags): string {
  return { none: '', client: ' (dry run)', server: ' (server dry run)' }[dryRun];
}

const FLAG_NAMES: Record<string, string> = {
  applySet: '--applyset',
  labelSelector: '-l',
  pruneKinds: '--prune-allowlist',
  recreate: '--force',
  "prune: 'all'": '--all',
};

/** The flag that sets one of the library's options. */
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
