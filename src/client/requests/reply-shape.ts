// A proxy may answer 200 with JSON of its own, such as `{}` or `{"message": "log in"}`. Read as a list, that would say that
// no object exists, and read as discovery, that no kind does. So a reply must have the shape that its path calls for.
import { NetworkError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json/data.js';
import type { RawRequest } from '../options.js';

/** What follows the group version and the namespace is `plural/name/subresource`, or the start of that. A Namespace's own subresources look like plurals. */
const API_PATH =
  /^\/(?:api(?:\/[^/]+)?|apis(?:\/[^/]+\/[^/]+)?)(?:\/namespaces\/[^/]+(?=\/(?!status$|finalize$)))?((?:\/[^/]+)*)$/;
const DISCOVERY_FIELDS = ['resources', 'items', 'versions', 'groups'];
/** Other subresources, of aggregated servers, may answer with any object. */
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

/** Go writes an empty list as `null`. */
function hasItems({ items, rows }: JsonObject): boolean {
  return [items, rows].some((list) => list === null || Array.isArray(list));
}
