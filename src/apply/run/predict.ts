import { groupKindOf } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { applyMergePatch } from '../../patch/merge-patch.js';
import { clientSidePatch } from '../client-side/three-way-patch.js';
import { servedKindOf } from '../prune/served-kind.js';
import type { RunContext } from './run.js';

/** Works out, with no write, what applying a custom object would make of the live one, in whichever version that is. */
export async function predict(
  { kube, signal }: RunContext,
  modified: KubeObject,
): Promise<{ live: KubeObject; object: KubeObject } | undefined> {
  const served = await servedKindOf(kube, groupKindOf(modified), signal);
  const { name, namespace } = modified.metadata;
  const live = served && (await kube.find(served, { name, namespace, signal }));
  if (live === undefined) return undefined;
  const patch = clientSidePatch(modified, live, { rules: undefined, overwrite: true });
  return { live, object: applyMergePatch(live, patch?.merge ?? {}) as KubeObject };
}
