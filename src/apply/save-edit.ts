import type { Client } from '../client/client.js';
import type { MergeRulesSource } from '../client/merge-rules-source.js';
import type { WriteOptions } from '../client/options.js';
import { jsonEqual, type JsonObject } from '../core/data.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { createMergePatch } from '../patch/merge-patch.js';
import { threeWayStrategicPatch } from '../patch/strategic-patch.js';
import { retryingConflicts } from './conflicts.js';

/**
 * Sends what differs between an object as it was shown and as it was edited, so that what others changed meanwhile
 * stays. It gives the stored object, or `undefined` if nothing differs.
 */
export async function saveEdit(
  kube: Client,
  { live, shown, edited }: { live: KubeObject; shown: KubeObjectInput; edited: KubeObjectInput },
  { rules, write }: { rules: MergeRulesSource; write: WriteOptions },
): Promise<KubeObject | undefined> {
  if (jsonEqual(shown, edited)) return undefined;
  const merging = await rules.of(shown);
  const patch =
    merging === undefined
      ? createMergePatch(shown, edited)
      : threeWayStrategicPatch({ original: shown, modified: edited, live: shown }, merging);
  if (Object.keys(patch).length === 0) return undefined;

  // With the uid, the server refuses to patch a namesake that has taken the object's place.
  const metadata: JsonObject = { ...(patch['metadata'] as JsonObject | undefined), uid: live.metadata.uid };
  const body = { ...patch, metadata };
  return retryingConflicts(
    () => kube.patch(live, { ...write, ...(merging === undefined ? { merge: body } : { strategic: body }) }),
    // A patch that replaces a merged list is tied to a version, which any new status outdates.
    async (conflict) => {
      const current = await kube.get(live, { subresource: write.subresource, signal: write.signal });
      if (!haveSameSettings(current, live)) throw conflict;
      metadata['resourceVersion'] = current.metadata.resourceVersion;
    },
  );
}

function haveSameSettings(...objects: [KubeObject, KubeObject]): boolean {
  const [a, b] = objects.map(({ status: _status, metadata: { uid }, ...settings }) => ({ uid, ...settings }));
  return jsonEqual(a, b);
}
