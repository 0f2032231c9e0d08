import type { Client, ObjectRef } from '../../client/client.js';
import type { CallOptions } from '../../client/options.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { type ConditionInput, withCondition } from '../../status/conditions.js';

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
