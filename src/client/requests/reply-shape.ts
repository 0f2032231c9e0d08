// A proxy may answer 200 with JSON of its own, such as `{}` or `{"message": "log in"}`. Taken for a list, that reply
// would mean that no objects exist; taken for discovery, that no kinds do. So each reply is checked for the shape that
// its path calls for.
import { NetworkError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json/data.js';
import type { RawRequest } from '../options.js';

/**
 * Captures what follows the group version and the namespace: `/plural/name/subresource`, or a prefix of that. In
 * `/namespaces/NAME/status` and `/namespaces/NAME/finalize`, the last part is a subresource and not a plural.
 */
const API_PATH =
  /^\/(?:api(?:\/[^/]+)?|apis(?:\/[^/]+\/[^/]+)?)(?:\/namespaces\/[^/]+(?=\/(?!status$|finalize$)))?((?:\/[^/]+)*)$/;
const DISCOVERY_FIELDS = ['resources', 'items', 'versions', 'groups'];
/**
 * The subresources that are known to answer with a Kubernetes object. An aggregated server's others may answer with any
 * JSON object.
 */
const OBJECT_SUBRESOURCES = ['status', 'scale'];

export function hasExpectedShape({ method = 'GET', path }: RawRequest, reply: unknown): boolean {
  if (!isJsonObject(reply)) return false;
  const rest = API_PATH.exec(path)?.[1];
  if (rest === undefined) return true;
  const [, plural, name, subresource] = rest.split('/');
  if (plural === undefined) return DISCOVERY_FIELDS.some((field) => field in reply);
  if (subresource !== undefined && !OBJECT_SUBRESOURCES.includes(subresource)) return Object.keys(reply).length > 0;
  if (reply['kind'] === 'Status' && (reply['apiVersion'] ?? 'v1') === 'v1') {
    return reply['status'] !== 'Failure' && (method === 'DELETE' || method === 'POST');
  }
  const isList = name === undefined && method !== 'POST';
  return isJsonObject(reply['metadata']) && (!isList || hasItems(reply));
}

export function misshapenReply(server: string, path: string, reply: unknown): NetworkError {
  const expected = typeof reply === 'string' ? 'JSON' : 'the kind of object that was asked for';
  return new NetworkError(`${server} did not answer ${path} with ${expected}; is it a Kubernetes API server?`);
}

/** Whether a request asks for a table or for metadata alone, which only a Kubernetes API server gives. */
export function asksForMetaForm({ accept }: RawRequest): boolean {
  return accept?.includes('g=meta.k8s.io') === true;
}

/** Go writes an empty list as `null`. Some kinds leave it out, such as ValidatingAdmissionPolicyList in Kubernetes 1.30. */
function hasItems({ kind, items, rows }: JsonObject): boolean {
  if (items === undefined && typeof kind === 'string' && kind.endsWith('List')) return true;
  return [items, rows].some((list) => list === null || Array.isArray(list));
}
