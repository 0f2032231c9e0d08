// If a kind has a `status` subresource, the server silently drops the status from a write to the main resource. These
// functions detect that from the reply, so that the client can warn.
import { getOwn, isJsonObject, type Json, jsonEqual } from '../../core/json/data.js';
import { toJson } from '../../core/json/to-json.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { applyJsonPatch, type JsonPatchOperation } from '../../patch/json-patch.js';

/** Whether a patch of any format asks for a status that the server's reply does not have. */
export function lacksPatchedStatus(reply: KubeObject, patch: unknown): boolean {
  if (!Array.isArray(patch)) return !holds(reply['status'] as Json | undefined, statusOf(patch));
  const isInStatus = (pointer: unknown): boolean => /^\/status(?:\/|$)/.test(String(pointer));
  const operations = (patch as JsonPatchOperation[]).filter(({ op, path }) => op !== 'test' && isInStatus(path));
  if (operations.length === 0) return false;
  try {
    return !jsonEqual(statusOf(applyJsonPatch(reply, operations)), statusOf(reply));
  } catch {
    return true;
  }
}

/**
 * Whether the reply lacks the status of the object that was sent. A status of only zero values, such as `{
 * loadBalancer: {} }`, is ignored.
 */
export function lacksWrittenStatus(reply: KubeObject, object: unknown): boolean {
  const status = statusOf(object);
  return !isZero(status) && !holds(reply['status'] as Json | undefined, status);
}

/**
 * `lacksWrittenStatus` for a create. A Node is exempt: it is created with its status, whose quantities the server may
 * respell.
 */
export function lacksCreatedStatus(reply: KubeObject, object: unknown): boolean {
  return !(reply.apiVersion === 'v1' && reply.kind === 'Node') && lacksWrittenStatus(reply, object);
}

export function ignoredStatusWarning(reply: KubeObject): string {
  return `${qualifiedName(reply)}: the server ignored the status, which only a write to the status subresource changes`;
}

function statusOf(body: unknown): Json | undefined {
  const status = isJsonObject(body) ? body['status'] : undefined;
  return status === undefined ? undefined : toJson(status);
}

/**
 * Whether `held` contains everything in `sent`; it may have more fields. A `null` in `sent` matches an absent field.
 */
function holds(held: Json | undefined, sent: Json | undefined): boolean {
  if (sent === undefined) return true;
  if (isJsonObject(sent))
    return Object.entries(sent).every(([key, value]) => holds(isJsonObject(held) ? getOwn(held, key) : null, value));
  if (!Array.isArray(sent)) return jsonEqual(held ?? null, sent);
  const items = Array.isArray(held) ? held : [];
  return items.length === sent.length && sent.every((item, index) => holds(items[index], item));
}

function isZero(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).every(isZero) : !value && value !== false;
}
