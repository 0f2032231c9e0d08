// A namesake is an object that was created under the name of a deleted one. A write meant for the first must spare it.
import { retryOnConflict } from '../../core/async/retry-on-conflict.js';
import { ApiError, isApiError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json/data.js';
import { toJson } from '../../core/json/to-json.js';
import { qualifiedName, splitApiVersion } from '../../core/kind.js';
import type { KubeObject, ReadonlyInput } from '../../core/object.js';
import type { Target } from '../requests/paths.js';

/** A patch of any format, and the two requests that it may take. */
export interface PatchCall {
  body: unknown;
  subresource: string | undefined;
  signal: AbortSignal | undefined;
  send: (body: unknown) => Promise<KubeObject>;
  /** Gives whichever object has the target's name now. */
  read: () => Promise<KubeObject>;
}

/** Throws if `live` is not the object whose uid the target has. */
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
  // The server says what is wrong with a patch of any other shape.
  if (!isJsonObject(body) || !isJsonObject(given)) return call.send(body);

  const send = (pin?: JsonObject): Promise<KubeObject> => call.send({ ...body, metadata: { ...given, uid, ...pin } });
  try {
    const needsVersion = mayIgnoreUid(target, call.subresource) && !given['resourceVersion'];
    return await (needsVersion ? sendAtCurrentVersion(target, call, send) : send());
  } catch (error) {
    // A patch that has the uid by itself, as an exported manifest does, keeps the server's own answer.
    const isAboutUid = isApiError(error) && error.status.details?.causes?.some(({ field }) => field === 'metadata.uid');
    throw isAboutUid && given['uid'] !== uid ? uidConflict(target as ReadonlyInput, uid) : error;
  }
}

/** The `status` of a custom kind takes nothing from a patch's metadata but the `resourceVersion`. */
function mayIgnoreUid({ apiVersion }: Target, subresource: string | undefined): boolean {
  return subresource !== undefined && subresource !== 'scale' && splitApiVersion(apiVersion).group.includes('.');
}

/** The server does not say which operation of a JSON patch failed, so a read tells whether it was the added test. */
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

/** No two objects share a `resourceVersion`. The target's own is tried first, so a current copy costs no read. */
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
      // The conflict has another cause, such as a field that another manager owns.
      if (conflict !== undefined && live.metadata.resourceVersion === resourceVersion) throw conflict;
      resourceVersion = live.metadata.resourceVersion;
    }
    return () => send({ resourceVersion });
  });
}

/** The same reason as the server gives for a `delete` whose uid does not match. */
function uidConflict(object: ReadonlyInput, uid: string): ApiError {
  const message = `${qualifiedName(object)} with uid ${uid} is gone, and another object has its name`;
  return new ApiError({ status: 'Failure', code: 409, reason: 'Conflict', message });
}
