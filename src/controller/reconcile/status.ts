import type { Client } from '../../client/client.js';
import { retryOnConflict } from '../../core/async/retry-on-conflict.js';
import { isApiError, KeelsonError, messageOf } from '../../core/errors.js';
import { getOwn, isJsonObject, type Json, jsonEqual, type JsonObject, withoutNulls } from '../../core/json/data.js';
import { type FieldPath, formatFieldPath } from '../../core/json/field-path.js';
import { toJson } from '../../core/json/to-json.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { createMergePatch } from '../../patch/merge-patch.js';
import { conditionsOf, withCondition, withinLimits } from '../../status/conditions.js';
import { laterOf } from '../cache/later-of.js';
import type { Cached } from '../cache/plan.js';
import type { StatusWriter } from './context.js';
import type { OwnWrites } from './own-writes.js';

/**
 * Where a kind's schema keeps `observedGeneration`, as the reply to the last write showed. It is sent in any case, so
 * that a CRD which gains the field is noticed.
 */
export interface KeptGenerations {
  inStatus: boolean;
  inConditions: boolean;
}

const FAILED = 'ReconcileFailed';

/** `stored` is the status that the server has, before any of the run's edits. */
type Edit = (status: JsonObject, stored: JsonObject) => JsonObject;

/** The changes that one run makes to its object's status. They are kept as edits, to be made again after a conflict. */
export class PendingStatus {
  readonly #object: Cached;
  readonly #cached: () => Cached | undefined;
  readonly #edits: Edit[] = [];
  /** The status of each condition that the run has set, by type. */
  readonly #given = new Map<string, string>();
  #hasEnded = false;

  readonly writer: StatusWriter = {
    set: (fields) => {
      if (!isJsonObject(fields)) throw new KeelsonError('status.set needs an object of fields');
      const given = withoutNulls(toJson(fields) as JsonObject);
      const names = new Set(Object.keys(fields));
      this.#add((status) => ({
        ...Object.fromEntries(Object.entries(status).filter(([name]) => !names.has(name))),
        ...given,
      }));
    },
    condition: (input) => {
      const metadata = { generation: this.#object.metadata.generation };
      // A bad condition is refused here, where the stack names the caller.
      const { lastTransitionTime: _now, ...condition } = withinLimits(withCondition({ metadata }, input)[0]!);
      this.#given.set(condition.type, condition.status);
      this.#add((status, stored) => {
        // The time of transition comes from the stored condition, so a status that ends the run as it began keeps it.
        const isIt = ({ type }: { type: string }): boolean => type === condition.type;
        const next = withCondition({ metadata, status: stored }, condition).find(isIt)!;
        const list = conditionsOf({ status });
        const conditions = list.some(isIt) ? list.map((each) => (isIt(each) ? next : each)) : [...list, next];
        return { ...status, conditions: toJson(conditions) };
      });
    },
    removeCondition: (type) =>
      this.#add((status) => {
        const conditions = conditionsOf({ status });
        const others = conditions.filter((each) => each.type !== type);
        return others.length === conditions.length ? status : { ...status, conditions: toJson(others) };
      }),
  };

  /** `object` is the state that is reconciled. `cached` gives the cache's, whose status may have changed during the run. */
  constructor(object: Cached, cached: () => Cached | undefined) {
    this.#object = object;
    this.#cached = cached;
  }

  /** Removes what `reportFailure` wrote for an earlier run, which would otherwise outlast a run that does not set it. */
  clearFailure(type: string): void {
    if (conditionsOf(this.#object).some((each) => each.type === type && each.reason === FAILED))
      this.writer.removeCondition(type);
  }

  /** Sets a condition to `False`, unless the run has done so with a reason of its own. */
  reportFailure(type: string, thrown: unknown): void {
    if (this.#given.get(type) !== 'False')
      this.writer.condition({ type, status: false, reason: FAILED, message: messageOf(thrown) });
  }

  /** Writes the changes, if there are any. An object that is gone, or has given way to a namesake, gets none. */
  async write(kube: Client, writes: OwnWrites, kept: KeptGenerations, fieldManager: string): Promise<void> {
    this.#hasEnded = true;
    if (this.#edits.length === 0) return;
    const object = this.#object as KubeObject;
    await checkHasStatus(kube, object);
    try {
      await retryOnConflict<void>(undefined, async (conflict) => {
        const live = conflict === undefined ? (laterOf(object, this.#cached()) as KubeObject) : await kube.get(object);
        const before = statusOf(live);
        const status = this.#edited(before);
        if (live.metadata.uid !== object.metadata.uid || jsonEqual(asKept(status, kept), asKept(before, kept))) {
          return () => {};
        }
        const { resourceVersion } = live.metadata;
        const merge = { metadata: { resourceVersion }, status: createMergePatch(before, status) };
        // Strict validation would refuse an `observedGeneration` that the schema lacks, so the reply is checked instead.
        const options = { subresource: 'status', merge, fieldManager, fieldValidation: 'Ignore' } as const;
        return async () =>
          checkReply(await writes.record(resourceVersion, () => kube.patch(live, options)), status, kept);
      });
    } catch (error) {
      if (!isApiError(error, 'NotFound')) throw error;
    }
  }

  #add(edit: Edit): void {
    if (this.#hasEnded) throw new KeelsonError('the reconcile has ended, so it can no longer change the status');
    this.#edits.push(edit);
  }

  #edited(status: JsonObject): JsonObject {
    const { generation } = this.#object.metadata;
    const observed = generation === undefined ? status : { ...status, observedGeneration: generation };
    return this.#edits.reduce((edited, edit) => edit(edited, status), observed);
  }
}

/** The server's 404 for a missing subresource cannot be told from that for a deleted object. */
async function checkHasStatus(kube: Client, object: KubeObject): Promise<void> {
  for (const refresh of [false, true]) {
    if ((await kube.resolve(object, { refresh })).subresources.includes('status')) return;
  }
  throw new KeelsonError(`a ${object.kind} has no status subresource, so its status cannot be set`);
}

function statusOf(object: KubeObject): JsonObject {
  return isJsonObject(object['status']) ? object['status'] : {};
}

/** A status without the `observedGeneration` fields that the server would drop. */
function asKept(status: JsonObject, { inStatus, inConditions }: KeptGenerations): JsonObject {
  const without = ({ observedGeneration: _generation, ...rest }: JsonObject): JsonObject => rest;
  const top = inStatus ? status : without(status);
  const { conditions } = status;
  if (inConditions || !Array.isArray(conditions)) return top;
  return { ...top, conditions: conditions.map((each) => (isJsonObject(each) ? without(each) : each)) };
}

/** Learns where `observedGeneration` is kept, and throws if the server has dropped any other field. */
function checkReply(reply: KubeObject, sent: JsonObject, kept: KeptGenerations): void {
  const hasGeneration = (status: object): boolean =>
    conditionsOf({ status }).some((each) => each.observedGeneration !== undefined);
  const stored = statusOf(reply);
  if ('observedGeneration' in sent) kept.inStatus = 'observedGeneration' in stored;
  if (hasGeneration(sent)) kept.inConditions = hasGeneration(stored);
  const dropped = droppedFields(asKept(sent, kept), stored, ['status']).map(formatFieldPath);
  if (dropped.length === 0) return;
  throw new KeelsonError(`the server dropped ${dropped.join(', ')} from ${qualifiedName(reply)}; is it in the schema?`);
}

/** A zero value does not count, since a built-in kind leaves those out. */
function droppedFields(sent: Json, stored: Json | undefined, path: FieldPath): FieldPath[] {
  if (typeof sent !== 'object' || sent === null) return sent && stored === undefined ? [path] : [];
  const inner = Object.entries(sent).flatMap(([key, value]) => {
    const held = typeof stored === 'object' && stored !== null ? getOwn(stored as JsonObject, key) : undefined;
    return droppedFields(value, held, [...path, Array.isArray(sent) ? Number(key) : key]);
  });
  return stored === undefined && inner.length > 0 ? [path] : inner;
}
