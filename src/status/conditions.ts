// Reads and sets `status.conditions`, as apimachinery's `meta.FindStatusCondition` and `meta.SetStatusCondition` do.
import { KeelsonError } from '../core/errors.js';
import { checkOptions } from '../core/options.js';
import { timestampNow } from '../core/time.js';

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
  return conditionsOf(object).find((each) => each.type === type) as Found | undefined;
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
  const lastTransitionTime = since ?? timestampNow();
  const generation = observedGeneration === undefined ? {} : { observedGeneration: Number(observedGeneration) };
  const condition: Condition = { type, status, reason, message, lastTransitionTime, ...generation };
  return before === undefined ? [...list, condition] : list.map((each) => (each === before ? condition : each));
}

/** The limits of apimachinery's `metav1.Condition`, as a schema gives them. */
export const CONDITION_LIMITS: Record<'type' | 'reason', { maxLength: number; pattern: string }> & {
  message: { maxLength: number };
} = {
  type: {
    maxLength: 316,
    pattern:
      '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$',
  },
  reason: { maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$' },
  message: { maxLength: 32_768 },
};

export function checkConditionWord(field: 'type' | 'reason', word: unknown): void {
  const { maxLength, pattern } = CONDITION_LIMITS[field];
  if (typeof word === 'string' && word.length <= maxLength && new RegExp(pattern).test(word)) return;
  throw new KeelsonError(`a condition's ${field} must be one word in CamelCase, not "${String(word).slice(0, 60)}"`);
}

/** Refuses a type or a reason that the server would, and cuts a message to fit. Built-in kinds count its bytes. */
export function withinLimits(condition: Condition): Condition {
  for (const field of ['type', 'reason'] as const) checkConditionWord(field, condition[field]);
  const { message } = condition;
  const room = new Uint8Array(CONDITION_LIMITS.message.maxLength);
  const fitting = (bytes: Uint8Array): number => new TextEncoder().encodeInto(message, bytes).read;
  if (fitting(room) === message.length) return condition;
  return { ...condition, message: `${message.slice(0, fitting(room.subarray(3)))}...` };
}

/** A condition as any controller may report it. */
export interface ReportedCondition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
  lastUpdateTime?: string;
}

/** The conditions of an object of any kind. A custom kind may keep anything in `status.conditions`: the rest is ignored. */
export function conditionsOf(object: object): ReportedCondition[] {
  const conditions = (object as { status?: { conditions?: unknown } | null }).status?.conditions;
  const entries: unknown[] = Array.isArray(conditions) ? conditions : [];
  return entries.filter((each): each is ReportedCondition => typeof each === 'object' && each !== null);
}
