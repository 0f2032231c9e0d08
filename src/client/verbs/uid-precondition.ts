// A write to an object with a known uid must not change a newer object that was created under the same name. A delete
// has `preconditions.uid` for that. A patch has no preconditions, so this file puts the uid into the patch itself.
import { retryOnConflict } from '../../core/async/retry-on-conflict.js';
import { ApiError, isApiError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json/data.js';
import { toJson } from '../../core/json/to-json.js';
import { qualifiedName, splitApiVersion } from '../../core/kind.js';
import type { KubeObject, ReadonlyInput } from '../../core/object.js';
import type { Target } from '../requests/paths.js';

/** A patch of any format, with the functions that send it and that read its target. */
export interface PatchCall {
  body: unknown;
  subresource: string | undefined;
  signal: AbortSignal | undefined;
  send: (body: unknown) => Promise<KubeObject>;
  /** Reads the object that now has the target's name, whatever its uid. */
  read: () => Promise<KubeObject>;
}

/** Throws a `Conflict` if the target has a uid and `live` has another. */
export function checkUid(target: Target, live: KubeObject): void {
  const { apiVersion, kind, metadata } = target;
  const uid = metadata?.uid;
  // `live` may be the target's Scale, and the message names the target's own kind.
  if (uid && uid !== live.metadata.uid) throw uidConflict({ ...live, apiVersion, kind }, uid);
}

/** Sends a patch so that it changes only the object whose uid the target has, if the target has one. */
export async function patchWithUidPrecondition(target: Target, call: PatchCall): Promise<KubeObject> {
  const uid = target.metadata?.uid;
  if (!uid) return call.send(call.body);
  const body = toJson(call.body);
  if (Array.isArray(body)) return sendTestingUid(target, uid, body, call);
  const given = isJsonObject(body) ? (body['metadata'] ?? {}) : undefined;
  // A patch of any other shape is invalid. It is sent unchanged, so that the server reports the fault.
  if (!isJsonObject(body) || !isJsonObject(given)) return call.send(body);

  const send = (pin?: JsonObject): Promise<KubeObject> => call.send({ ...body, metadata: { ...given, uid, ...pin } });
  try {
    const needsVersion = mayIgnoreUid(target, call.subresource) && !given['resourceVersion'];
    return await (needsVersion ? sendAtCurrentVersion(target, call, send) : send());
  } catch (error) {
    // If the caller's own patch held the uid, as an exported manifest does, the server's error is passed on unchanged.
    const isAboutUid = isApiError(error) && error.status.details?.causes?.some(({ field }) => field === 'metadata.uid');
    throw isAboutUid && given['uid'] !== uid ? uidConflict(target as ReadonlyInput, uid) : error;
  }
}

/**
 * Whether the server may ignore a uid in the patch. A custom resource's `status` reads only `resourceVersion` from the
 * metadata.
 */
function mayIgnoreUid({ apiVersion }: Target, subresource: string | undefined): boolean {
  return subresource !== undefined && subresource !== 'scale' && splitApiVersion(apiVersion).group.includes('.');
}

/**
 * Sends a JSON patch with a `test` of the uid in front. The server does not say which operation failed, so after a
 * failure the object is read to compare its uid.
 */
async function sendTestingUid(
  target: Target,
  uid: string,
  operations: unknown[],
  call: PatchCall,
): Promise<KubeObject> {
  try {
    return await call.send([{ op: 'test', path: '/metadata/uid', value: uid }, ...operations]);
  } catch (error) {
    const live = isApiError(error, 'Invalid') ? await call.read().catch(() => undefined) : undefined;
    if (live !== undefined) checkUid(target, live);
    throw error;
  }
}

/**
 * Pins the patch to a `resourceVersion` in place of the uid, since no two objects share one. The target's own version
 * is tried first, so an up-to-date target needs no read.
 */
function sendAtCurrentVersion(
  target: Target,
  { read, signal }: PatchCall,
  send: (pin: JsonObject) => Promise<KubeObject>,
): Promise<KubeObject> {
  let resourceVersion = target.metadata?.resourceVersion ?? '';
  return retryOnConflict(signal, async (conflict) => {
    if (conflict !== undefined || resourceVersion === '') {
      const live = await read();
      checkUid(target, live);
      // The version was current, so the conflict has another cause, such as a field that another manager owns.
      if (conflict !== undefined && live.metadata.resourceVersion === resourceVersion) throw conflict;
      resourceVersion = live.metadata.resourceVersion;
    }
    return () => send({ resourceVersion });
  });
}

/** A `Conflict`, as the server gives for a delete whose uid precondition fails. */
function uidConflict(object: ReadonlyInput, uid: string): ApiError {
  const message = `${qualifiedName(object)} with uid ${uid} is gone, and another object has its name`;
  return new ApiError({ status: 'Failure', code: 409, reason: 'Conflict', message });
}
