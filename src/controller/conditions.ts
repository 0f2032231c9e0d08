import type { Client, ObjectRef } from '../client/client.js';
import type { CallOptions } from '../client/options.js';
import { KeelsonError } from '../core/errors.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { checkOptions } from '../core/options.js';

/** One entry of `status.conditions`, in the form that Kubernetes recommends. */
export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  /** One word in CamelCase, such as `RollingOut`. */
  reason: string;
  message: string;
  /** When `status` last changed. */
  lastTransitionTime: string;
  observedGeneration?: number;
}

/** A condition to set. */
export interface ConditionInput {
  type: string;
  /** `true` and `false` stand for `'True'` and `'False'`. */
  status: Condition['status'] | boolean;
  /** One word in CamelCase, such as `RollingOut`. */
  reason: string;
  message?: string | undefined;
  /** By default the object's generation. */
  observedGeneration?: number | undefined;
}

interface Listed {
  readonly type?: string | undefined;
  readonly status?: string | undefined;
  readonly lastTransitionTime?: unknown;
}

interface WithConditions<Each> {
  readonly metadata: { readonly generation?: number | bigint | undefined };
  readonly status?: { readonly conditions?: readonly Each[] | undefined } | undefined;
}

/** One of an object's conditions. */
export function findCondition<Found extends Listed = Condition>(
  object: WithConditions<Found>,
  type: string,
): Found | undefined {
  return object.status?.conditions?.find((condition) => condition.type === type);
}

/**
 * A copy of an object's conditions, with one added or replaced. Its `lastTransitionTime` moves only with its status, so
 * setting the same condition again gives an equal list.
 */
export function withCondition<Other extends Listed = Condition>(
  object: WithConditions<Other>,
  input: ConditionInput,
): (Other | Condition)[] {
  checkOptions('a condition', input, ['type', 'status', 'reason', 'message', 'observedGeneration'], {
    status: [true, false, 'True', 'False', 'Unknown'],
  });
  const { type, reason, message = '', observedGeneration = object.metadata.generation } = input;
  if (!type || !reason || input.status === undefined) {
    throw new KeelsonError('a condition needs a type, a status and a reason');
  }
  const status = input.status === true ? 'True' : input.status === false ? 'False' : input.status;
  const list = object.status?.conditions ?? [];
  const before = list.find((each) => each.type === type);
  const since = before?.status === status ? (before.lastTransitionTime as string | undefined) : undefined;
  // Whole seconds, as a Go program would write it back.
  const lastTransitionTime = since ?? new Date().toISOString().replace(/\.\d+/, '');
  const generation = observedGeneration === undefined ? {} : { observedGeneration: Number(observedGeneration) };
  const condition: Condition = { type, status, reason, message, lastTransitionTime, ...generation };
  return before === undefined ? [...list, condition] : list.map((each) => (each === before ? condition : each));
}

/**
 * Sets one of an object's conditions through its status subresource, and gives the object as it then is. It writes
 * nothing if nothing changes. `observedGeneration` is by default the generation of the copy that it is given.
 *
 * @example
 * await setCondition(kube, site, { type: 'Ready', status: false, reason: 'RollingOut' });
 */
export function setCondition<Read = KubeObject>(
  kube: Client,
  object: ObjectRef<Read, unknown>,
  condition: ConditionInput,
  options: CallOptions = {},
): Promise<Read> {
  const observedGeneration = condition.observedGeneration ?? (object.metadata.generation as number | undefined);
  return kube.update<Read>(object as ObjectRef<Read>, {
    ...options,
    subresource: 'status',
    change: (draft: KubeObjectInput) => {
      const conditions = withCondition(draft, { ...condition, observedGeneration });
      draft['status'] = { ...(draft['status'] as object | undefined), conditions };
    },
  });
}
