import { KeelsonError } from '../core/errors.js';
import { checkOptions } from '../core/options.js';
import { formatSelector } from '../core/selectors/selector.js';
import {
  type ApplyOptions,
  type CreateOptions,
  type DeleteManyOptions,
  type ReadyWait,
  type ReadyWhen,
  type ReplaceOptions,
  waitsAtEnd,
} from './options.js';

const RUN = ['namespace', 'labelSelector', 'order', 'concurrency', 'onWarning', 'onProgress', 'signal'];
const DELETION = ['propagationPolicy', 'gracePeriodSeconds', 'wait'];
const PRUNE = ['applySet', 'prune', 'pruneKinds'];
const MERGE = [...RUN, ...PRUNE, 'serverSide', 'forceConflicts', 'fieldManager', 'fieldValidation'];
const APPLY = [...MERGE, 'onOutcome', 'dryRun', 'check', 'wait', 'overwrite', 'recreate', 'deletion', 'subresource'];
const READY_WAIT = ['timeoutMs', 'atEnd', 'health', 'readyWhen', 'showLogs'];
const DELETE = [...RUN, ...DELETION, 'onOutcome', 'dryRun', 'ignoreNotFound'];
const WRITE = [
  ...RUN.filter((name) => name !== 'order' && name !== 'concurrency'),
  'onOutcome',
  'dryRun',
  'fieldManager',
  'fieldValidation',
  'saveConfig',
];
const OPTION_NAMES = {
  apply: [...APPLY, 'rollback'],
  diff: [...APPLY, 'rollback', 'showManagedFields'],
  createManifests: WRITE,
  replaceManifests: [...WRITE, 'recreate', 'deletion', 'subresource'],
  deleteManifests: DELETE,
  deleteApplySet: DELETE.filter((name) => name !== 'labelSelector' && name !== 'order'),
};

const CHOICES = {
  check: [true, false],
  dryRun: [true, false, 'server', 'client'],
  prune: [true, false, 'all'],
  order: ['stages', 'file', 'waves'],
};

type Call = keyof typeof OPTION_NAMES;

/**
 * Refuses options that are unknown or that contradict each other, as kubectl does its flags. `spell` gives the name by
 * which the user knows an option, such as `prune` or `dryRun: 'client'`.
 */
export function checkRunOptions(
  call: Call,
  given: ApplyOptions | DeleteManyOptions | CreateOptions | ReplaceOptions,
  spell: (option: string) => string = (option) => option,
): void {
  checkOptions(call, given, OPTION_NAMES[call], CHOICES);
  const options = given as ApplyOptions;
  checkOptions('deletion', options.deletion ?? {}, DELETION);
  if (typeof (options.rollback ?? false) !== 'boolean') checkOptions('rollback', options.rollback, ['interrupt']);
  for (const wait of [options.wait, options.deletion?.wait]) {
    if (wait === undefined || typeof wait === 'boolean') continue;
    checkOptions('wait', wait, wait === options.wait && !call.startsWith('delete') ? READY_WAIT : ['timeoutMs']);
    if (!((wait.timeoutMs ?? 0) >= 0)) throw new KeelsonError('timeoutMs must be a number, and not negative');
  }
  if (typeof options.wait === 'object') checkOwnTests(options.wait);
  const [, problem] = contradictionsIn(call, options).find(([isBroken]) => isBroken) ?? [];
  if (problem !== undefined) throw new KeelsonError(problem.replace(/<(.*?)>/g, (_, option: string) => spell(option)));
}

function checkOwnTests({ health, readyWhen = [] }: ReadyWait): void {
  if (health !== undefined && typeof health !== 'function') throw new KeelsonError('health must be a function');
  const isRule = (rule: Partial<ReadyWhen> | null): boolean =>
    typeof rule?.kind === 'string' && typeof rule.expression === 'string';
  if (!Array.isArray(readyWhen) || !readyWhen.every(isRule))
    throw new KeelsonError('readyWhen must be a list of { kind, expression }');
}

function contradictionsIn(call: Call, options: ApplyOptions): [isBroken: boolean | undefined, problem: string][] {
  const { concurrency = 1, serverSide = false, recreate, prune = false, dryRun } = options;
  const hasSelector = formatSelector(options.labelSelector ?? '') !== '';
  const hasSet = options.applySet !== undefined;
  return [
    [!Number.isInteger(concurrency) || concurrency < 1, '<concurrency> must be a positive integer'],
    [options.forceConflicts && !serverSide, '<forceConflicts> needs <serverSide>'],
    [
      call !== 'replaceManifests' && options.subresource !== undefined && !serverSide,
      '<subresource> needs <serverSide>',
    ],
    [recreate && options.subresource !== undefined && !serverSide, '<recreate> cannot be combined with <subresource>'],
    [call === 'replaceManifests' && recreate && Boolean(dryRun), '<recreate> cannot be combined with <dryRun>'],
    [options.check && options.subresource !== undefined, '<check> cannot be combined with <subresource>'],
    [options.rollback && options.subresource !== undefined, '<rollback> cannot be combined with <subresource>'],
    [
      options.rollback && options.wait !== undefined && !waitsAtEnd(options.wait),
      '<rollback> needs the wait, which cannot be turned off beside it',
    ],
    [serverSide && dryRun === 'client', "<serverSide> cannot be combined with <dryRun: 'client'>"],
    [recreate && serverSide, '<recreate> cannot be combined with <serverSide>; did you mean <forceConflicts>?'],
    [recreate && (dryRun === true || dryRun === 'server'), "<recreate> cannot be combined with <dryRun: 'server'>"],
    [prune === true && !hasSet && !hasSelector, "<prune> needs <applySet>, <labelSelector> or <prune: 'all'>"],
    [
      prune === 'all' && (hasSet || hasSelector),
      "<prune: 'all'> cannot be combined with <applySet> or <labelSelector>",
    ],
    [hasSet && hasSelector, '<applySet> cannot be combined with <labelSelector>'],
    [hasSet && options.pruneKinds !== undefined, '<applySet> knows its own kinds, and takes no <pruneKinds>'],
    [call === 'apply' && prune !== false && serverSide && !hasSet, 'with <serverSide>, <prune> needs <applySet>'],
  ];
}
