import type { DeepReadonly, ObjectBase } from '../core/object.js';
import { findCondition, type ReportedCondition } from './conditions.js';

/** The fields that readiness and rollouts depend on, in any of the kinds that have them. */
export interface Workload extends ObjectBase {
  spec?: {
    replicas?: number;
    updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
    completions?: number;
    completionMode?: string;
    containers?: { name: string; image: string }[];
    accessModes?: string[];
    resources?: { requests?: object };
  };
  status?: {
    observedGeneration?: number;
    conditions?: ReportedCondition[];
    phase?: string;
    startTime?: string;
    completionTime?: string;
    replicas?: number;
    updatedReplicas?: number;
    currentReplicas?: number;
    currentRevision?: string;
    updateRevision?: string;
    readyReplicas?: number;
    availableReplicas?: number;
    desiredNumberScheduled?: number;
    updatedNumberScheduled?: number;
    numberAvailable?: number;
  };
}

/** An object's condition of this type, if the condition has this status. */
export function conditionWithStatus(
  object: object,
  type: string,
  status: 'True' | 'False',
): ReportedCondition | undefined {
  const condition = findCondition(object as Workload, type);
  return condition?.status === status ? condition : undefined;
}

/** The revision of a Deployment or of one of its ReplicaSets, or 0 before the controller has given it one. */
export function revisionOf({ metadata }: DeepReadonly<ObjectBase>): number {
  return Number(metadata.annotations?.['deployment.kubernetes.io/revision'] ?? 0);
}

/** A Pod's Ready condition, if the Pod is ready. */
export function readyConditionOf(pod: object): ReportedCondition | undefined {
  return conditionWithStatus(pod, 'Ready', 'True');
}

/** Whether a Job has completed or failed, so that it makes no more Pods. */
export function hasJobFinished(job: object): boolean {
  return ['Complete', 'Failed'].some((type) => conditionWithStatus(job, type, 'True') !== undefined);
}
