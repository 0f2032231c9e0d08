// The ways in which a Job or a Deployment itself fails, in the words of its controller.
import { valueAt } from '../../core/json/field-path.js';
import type { Workload } from '../../status/workload.js';
import type { Failure, FailureDetails } from './failure.js';
import { conditionsWith } from './write-status.js';

/** The reason of the condition by which a Job or a Deployment reports a failure. */
export type WorkloadFailureReason = 'BackoffLimitExceeded' | 'DeadlineExceeded' | 'ProgressDeadlineExceeded';

export type WorkloadFailure = (workload: Workload, details: FailureDetails, now: Date) => Failure;

export const backoffLimitExceeded: WorkloadFailure = (job, details, now) => {
  const { message = 'Job has reached the specified backoff limit' } = details;
  const { backoffLimit = 6, backoffLimitPerIndex } = job.spec as Record<string, number | undefined>;
  const failed = (backoffLimitPerIndex ?? backoffLimit) + 1;
  return failedJob(job, now, failed, 'BackoffLimitExceeded', message);
};

export const deadlineExceeded: WorkloadFailure = (job, details, now) =>
  failedJob(job, now, 1, 'DeadlineExceeded', details.message ?? 'Job was active longer than specified deadline');

export const progressDeadlineExceeded: WorkloadFailure = (deployment, details, now) => {
  const { metadata, spec } = deployment;
  const { message = `Deployment "${metadata.name}" has timed out progressing.` } = details;
  const replicas = spec?.replicas ?? 1;
  const verdict = { status: 'False', lastUpdateTime: now.toISOString() };
  return {
    status: {
      observedGeneration: metadata.generation,
      replicas,
      updatedReplicas: replicas,
      unavailableReplicas: replicas,
      readyReplicas: undefined,
      availableReplicas: undefined,
      ...conditionsWith(deployment, now, [
        {
          type: 'Available',
          reason: 'MinimumReplicasUnavailable',
          message: 'Deployment does not have minimum availability.',
          ...verdict,
        },
        { type: 'Progressing', reason: 'ProgressDeadlineExceeded', message, ...verdict },
      ]),
    },
    events: [],
  };
};

/** The server refuses `Failed` without `FailureTarget` and a `startTime`, with active Pods, or with a count that falls. */
function failedJob(job: Workload, now: Date, failed: number, reason: string, message: string): Failure {
  const conditions = ['FailureTarget', 'Failed'].map((type) => ({ type, status: 'True', reason, message }));
  return {
    status: {
      startTime: job.status?.startTime ?? now,
      active: 0,
      ready: 0,
      terminating: 0,
      failed: Math.max(failed, Number(valueAt(job, ['status', 'failed']) ?? 0)),
      uncountedTerminatedPods: {},
      ...conditionsWith(job, now, conditions),
    },
    events: [{ component: 'job-controller', reason, message }],
  };
}
