import { retryOnConflict } from '../../core/async/retry-on-conflict.js';
import { KeelsonError } from '../../core/errors.js';
import { getOwn, jsonEqual, type JsonObject } from '../../core/json/data.js';
import { toJson } from '../../core/json/to-json.js';
import { isKind, qualifiedName } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { withoutLeftoverAlias } from '../../core/service-account.js';
import type { Client } from '../client.js';
import type { UpdateOptions } from '../options.js';
import { nameOf, type Target } from '../requests/paths.js';
import { checkUid } from './uid-precondition.js';

/**
 * Reads an object, has `options.change` edit it, and replaces it, starting over after a conflict. `put` must write to
 * the path that was read: for the `scale` subresource, the body is a Scale, whose own kind names no path.
 */
export async function update(
  kube: Client,
  target: Target,
  options: UpdateOptions<KubeObjectInput>,
  put: (body: KubeObjectInput) => Promise<KubeObject>,
): Promise<KubeObject> {
  const { namespace, subresource, signal, timeoutMs } = options;
  const named = { name: nameOf(target, options), namespace, subresource, signal, timeoutMs };
  const { subresources } = await kube.resolve(target, { signal, timeoutMs });
  return retryOnConflict<KubeObject>(signal, async () => {
    const live = (await kube.get(target, named)) as KubeObject;
    checkUid(target, live);
    const draft = toJson(live) as KubeObjectInput;
    const returned = await options.change(draft);

    const changed = changedFields(live, toJson(draft) as JsonObject);
    if (changed.length === 0 && returned !== draft && isKind(returned, live)) {
      throw new KeelsonError('"change" returned a new object, but must edit the draft in place');
    }
    if (changed.length === 0) return () => live;
    if (subresources.includes('status')) refuseIgnoredChange(live, changed, options.subresource);

    // The uid and resourceVersion make the write conditional on what was read, even if `change` replaced all of
    // `metadata`.
    const { uid, resourceVersion } = live.metadata;
    const metadata = { name: named.name, ...draft.metadata, uid, resourceVersion };
    return () => put(withoutLeftoverAlias({ ...draft, metadata }, live));
  });
}

function changedFields(before: JsonObject, after: JsonObject): string[] {
  return Object.keys({ ...before, ...after }).filter(
    (field) => !jsonEqual(getOwn(before, field), getOwn(after, field)),
  );
}

function refuseIgnoredChange(live: KubeObject, changed: string[], subresource: string | undefined): void {
  const name = qualifiedName(live);
  if (subresource === undefined && changed.includes('status')) {
    throw new KeelsonError(
      `the server would ignore this change to the status of ${name}; pass { subresource: 'status' }`,
    );
  }
  const other = changed.find((field) => field !== 'status');
  if (subresource === 'status' && other !== undefined) {
    throw new KeelsonError(
      `{ subresource: 'status' } writes only the status of ${name}; change ${other} in a call without it`,
    );
  }
}
