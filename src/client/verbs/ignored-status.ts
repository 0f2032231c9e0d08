// Where a kind has a `status` subresource, the server drops the status from any other write, and does not say so.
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

/** Whether the reply lacks a whole object's status. One of zero values, such as `{ loadBalancer: {} }`, counts as none. */
export function lacksWrittenStatus(reply: KubeObject, object: unknown): boolean {
  const status = statusOf(object);
  return !isZero(status) && !holds(reply['status'] as Json | undefined, status);
}

/** Only a Node is created with its status, in which the server may respell quantities. */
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

/** Whether all that was sent is in what is held, which may have more fields. `null` asks for a field to be absent. */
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
