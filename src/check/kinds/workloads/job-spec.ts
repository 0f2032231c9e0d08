// The spec that a Job and a CronJob's `jobTemplate` share.
import type { Field } from '../../field.js';
import {
  all,
  atLeast,
  atMostBytes,
  defaultsTo,
  each,
  fields,
  forbidden,
  oneOf,
  type Rule,
  when,
} from '../../rules/combinators.js';
import { DOMAIN_PREFIXED_PATH, hasFormat } from '../../rules/formats.js';
import { podTemplateDefaults } from '../pods/defaults.js';
import { gatedBy } from '../pods/feature-gates.js';
import { podTemplate } from '../pods/pod-spec.js';
import { checkPodFailurePolicy, checkSuccessPolicy } from './job-policies.js';

/**
 * The limits on an Indexed Job's `parallelism` and `maxFailedIndexes`, which keep the lists of indexes in its status small.
 * A large Job has `backoffLimitPerIndex` and more than `MAX_INDEXES` completions.
 */
const [MAX_INDEXES, MAX_INDEXES_IN_LARGE_JOB] = [100_000, 10_000];

const failureRulesDefaults = fields({ rules: each({ onPodConditions: each({ status: defaultsTo('True') }) }) });

export const jobSpecDefaults: Rule = fields({
  // A condition's `status` gets its default in a CronJob only since Kubernetes 1.34.
  podFailurePolicy: when(
    ({ subject }) => subject.object.kind === 'Job' || subject.minorVersion >= 34,
    failureRulesDefaults,
  ),
  template: podTemplateDefaults,
});

/** The fields that a server drops from a Job, though not from a CronJob. */
export const dropGatedJobFields: Rule = fields({
  managedBy: gatedBy('JobManagedBy', 32),
  successPolicy: gatedBy('JobSuccessPolicy', 31),
});

export function isIndexed(spec: Field): boolean {
  return spec.at('completionMode').text === 'Indexed';
}

function checkIndexLimits(spec: Field): void {
  const [completions, maxFailed] = [spec.at('completions'), spec.at('maxFailedIndexes')];
  if (!completions.isSet)
    completions.given(spec.at('completionMode')).refuse('is required when completionMode is Indexed');
  else if (maxFailed.isSet && maxFailed.number > completions.number)
    maxFailed.given(completions).refuseValue(`is more than completions, ${completions.quoted}`);
  const isLarge = completions.number > MAX_INDEXES && spec.at('backoffLimitPerIndex').isSet;
  if (isLarge && !maxFailed.isSet)
    maxFailed.refuse(`is required with backoffLimitPerIndex and over ${MAX_INDEXES} completions`);
  const most = isLarge ? MAX_INDEXES_IN_LARGE_JOB : MAX_INDEXES;
  for (const field of [spec.at('parallelism'), maxFailed])
    if (field.number > most) field.refuseValue(`is more than ${most}, the most for this Indexed Job`);
}

const onlyIndexed = forbidden('unless completionMode is Indexed', 'completionMode');

export const jobSpec: Rule = all(
  {
    activeDeadlineSeconds: atLeast(0),
    backoffLimit: atLeast(0),
    backoffLimitPerIndex: atLeast(0),
    completionMode: oneOf('NonIndexed', 'Indexed'),
    completions: atLeast(0),
    managedBy: [hasFormat(DOMAIN_PREFIXED_PATH), atMostBytes(63)],
    maxFailedIndexes: atLeast(0),
    parallelism: atLeast(0),
    podReplacementPolicy: oneOf('TerminatingOrFailed', 'Failed'),
    template: podTemplate,
    ttlSecondsAfterFinished: atLeast(0),
  },
  (spec) => {
    const restartPolicy = spec.at('template', 'spec', 'restartPolicy');
    if (restartPolicy.text !== 'Never' && restartPolicy.text !== 'OnFailure')
      restartPolicy.refuse('must be set to Never or OnFailure in a Job');
  },
  when((spec) => !spec.at('backoffLimitPerIndex').isSet, {
    maxFailedIndexes: forbidden('without backoffLimitPerIndex', 'backoffLimitPerIndex'),
  }),
  when(isIndexed, checkIndexLimits, checkSuccessPolicy),
  when((spec) => !isIndexed(spec), { backoffLimitPerIndex: onlyIndexed, successPolicy: onlyIndexed }),
  checkPodFailurePolicy,
);
