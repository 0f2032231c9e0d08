// Notices that someone else has replaced the Pod template that a run wrote, as `kubectl rollout undo` does.
import { isApiError, KeelsonError } from '../../core/errors.js';
import { getOwn, isJsonObject, type Json, jsonEqual, type JsonObject } from '../../core/json/data.js';
import type { KubeObject } from '../../core/object.js';
import { podTemplatesOf } from '../prune/pod-templates.js';
import type { Applied } from './applied.js';
import { LiveObjects } from './live-objects.js';
import type { RunContext } from './run.js';
import type { Step } from './stages.js';

/** A restart or a scaling changes these fields, and overtakes no apply. A custom kind may have `replicas` in its template. */
const HARMLESS_FIELDS = new Set(['kubectl.kubernetes.io/restartedAt', 'replicas']);

/** Says how a workload's template now differs from the server's reply to the apply, if it does. */
export function whyOvertaken({ item, before, outcome }: Applied, live: KubeObject): string | undefined {
  const [replied, current] = [podTemplatesOf(outcome.object), podTemplatesOf(live)];
  for (const [path, written] of podTemplatesOf(item.target)) {
    const [reply, now] = [replied.get(path), current.get(path)];
    if (jsonEqual(reply, now)) continue;
    const field = changedField(written, reply, now);
    if (field !== undefined) return `someone else has changed ${`${path}${field}`.replace(/^\./, '')} since this apply`;
    // An apply that only removed fields wrote none that a rollback would change.
    if (before !== undefined && jsonEqual(now, podTemplatesOf(before).get(path))) {
      return `someone else has put ${path} back as it was before this apply`;
    }
  }
  return undefined;
}

/** Reads the applied workloads again, and fails each that was overtaken. One that may not be read is passed over. */
export async function failOvertaken(run: RunContext, applied: readonly Applied[], step: Step): Promise<void> {
  const workloads = applied.filter(({ item }) => podTemplatesOf(item.target).size > 0);
  const targets = workloads.map(({ item }) => item.target);
  const objects = new LiveObjects(run.kube, targets, run.signal);
  const errors = await run.limit.map(workloads, async (workload) => {
    try {
      const live = await objects.read(workload.item.target);
      const reason = live && whyOvertaken(workload, live);
      return reason === undefined ? undefined : new KeelsonError(reason);
    } catch (error) {
      return isApiError(error, 'Forbidden') ? undefined : error;
    }
  });
  for (const [index, error] of errors.entries()) if (error) run.failOrThrow(workloads[index]!.item, step, error);
}

/** The path of the first field of `written` on which the other two differ. What others have added does not count. */
function changedField(written: Json, reply: Json | undefined, now: Json | undefined): string | undefined {
  // The server stores nothing of a field that was written as null, or as an empty mapping.
  if (reply === undefined && (written === null || jsonEqual(written, {}))) return undefined;
  const [fields, replied, current] = [written, reply, now].map(childrenOf);
  if (fields === undefined || replied === undefined) return jsonEqual(reply, now) ? undefined : '';
  for (const [key, child] of Object.entries(fields)) {
    const field = HARMLESS_FIELDS.has(key)
      ? undefined
      : changedField(child, getOwn(replied, key), getOwn(current, key));
    if (field !== undefined) return `${Array.isArray(written) ? `[name=${key}]` : `.${key}`}${field}`;
  }
  return undefined;
}

/** A mapping's fields, or a list's elements by their names. */
function childrenOf(node: Json | undefined): JsonObject | undefined {
  if (!Array.isArray(node)) return isJsonObject(node) ? node : undefined;
  const entries = node.map((element) => [isJsonObject(element) ? element['name'] : undefined, element] as const);
  return entries.every(([name]) => typeof name === 'string') ? (Object.fromEntries(entries) as JsonObject) : undefined;
}
