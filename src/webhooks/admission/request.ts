import { isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import type { Kind } from '../../core/kind.js';
import { malformed } from '../review.js';
import { OPERATIONS } from './define.js';
import type { Operation, UserInfo } from './types.js';

/** The `request` of an AdmissionReview, checked. */
export interface AdmissionRequest {
  kind: Kind;
  operation: Operation;
  /** The object to judge. On a `DELETE` there is only the stored one. */
  object: JsonObject;
  previous: JsonObject | undefined;
  user: UserInfo;
  dryRun: boolean;
  subresource: string | undefined;
  name: string | undefined;
  namespace: string | undefined;
}

export function readAdmissionRequest(request: JsonObject): AdmissionRequest {
  const { operation, oldObject, userInfo } = request;
  if (!OPERATIONS.includes(operation)) throw malformed('request.operation', `one of ${OPERATIONS.join(', ')}`);
  const objectField = operation === 'DELETE' ? 'oldObject' : 'object';
  const object = request[objectField];
  if (!isJsonObject(object)) throw malformed(`request.${objectField}`, 'an object');
  return {
    kind: kindOf(request['kind'], object),
    operation: operation as Operation,
    object,
    previous: isJsonObject(oldObject) ? oldObject : undefined,
    user: { username: '', groups: [], ...(isJsonObject(userInfo) && userInfo) },
    dryRun: request['dryRun'] === true,
    subresource: textOf(request['subResource']),
    name: textOf(request['name']),
    namespace: textOf(request['namespace']),
  };
}

/** The API server always names the kind. A review that was written by hand, for a test, may leave that to its object. */
function kindOf(named: Json | undefined, object: JsonObject): Kind {
  const { group, version, kind = object['kind'] } = isJsonObject(named) ? named : ({} as JsonObject);
  const apiVersion =
    textOf(group) && textOf(version) ? `${textOf(group)}/${textOf(version)}` : (version ?? object['apiVersion']);
  if (typeof apiVersion !== 'string' || typeof kind !== 'string')
    throw malformed('request.kind', 'a group, version and kind');
  return { apiVersion, kind };
}

function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
