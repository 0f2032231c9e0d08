import type { Client } from '../../client/client.js';
import type { KubeObject } from '../../core/object.js';
import type { ReportedCondition } from '../../status/conditions.js';
import type { Workload } from '../../status/workload.js';

/** Writes the fields that `fieldsOf` gives into an object's status, and keeps the others. `undefined` removes a field. */
export function writeStatus<Live = Workload>(
  kube: Client,
  live: KubeObject,
  signal: AbortSignal | undefined,
  fieldsOf: (latest: Live, now: Date) => object,
): Promise<KubeObject> {
  return kube.update(live, {
    subresource: 'status',
    signal,
    change: (draft) => {
      draft['status'] = { ...(draft['status'] as object), ...fieldsOf(draft as Live, new Date()) };
    },
  });
}

/** A status's `conditions` with those in `set` added or replaced, and the other conditions kept. */
export function conditionsWith({ status }: Workload, now: Date, set: readonly ReportedCondition[]): object {
  const kept = (status?.conditions ?? []).filter(({ type }) => !set.some((each) => each.type === type));
  return { conditions: [...kept, ...set.map((each) => ({ ...each, lastTransitionTime: now }))] };
}
