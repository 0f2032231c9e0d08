// Tells which objects a newer apply has made its own. Runs on an ApplySet learn that from its lock. Other runs have
// only the objects to go by, and an apply leaves no trace on one that it does not change.
import { addToGroup, type Json, jsonEqual } from '../../core/json/data.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { LAST_APPLIED } from '../client-side/last-applied.js';
import { appliedBy, differenceOfFields, ownedAt, valuesAt } from '../managed-fields.js';
import { needsOf, podTemplatesOf } from '../prune/pod-templates.js';
import { whyOvertaken } from '../run/overtaken.js';
import { SERVER_SIDE_MANAGER } from '../server-side/migration.js';
import type { Write } from './journal.js';

export const TAKEN_OVER: string = 'a newer apply has changed it';

/** The reason for leaving an object that is gone. `namesake` is the later object of its name, if there is one. */
export function describeRemoval(namesake: KubeObject | undefined): string {
  return `another writer has ${namesake === undefined ? 'deleted' : 'replaced'} it`;
}

/** Whether an object has been applied again since the run's write, by the same field manager or client-side. */
export function isTakenOver({ after }: Write, current: KubeObject, fieldManager: string | undefined): boolean {
  if (after.metadata.annotations?.[LAST_APPLIED] !== current.metadata.annotations?.[LAST_APPLIED]) return true;
  const [then, now] = [after, current].map((object) => appliedBy(object, fieldManager ?? SERVER_SIDE_MANAGER));
  if (now === undefined) return false;
  // The time is in seconds. Another manager's write takes fields out of the entry, and leaves the rest as they were.
  const fields = ownedAt(now, []) ?? {};
  return (
    now.time !== then?.time ||
    Object.keys(differenceOfFields(fields, ownedAt(then, []) ?? {})).length > 0 ||
    !jsonEqual(valuesAt(after, fields), valuesAt(current, fields))
  );
}

/**
 * Says how someone has corrected a Pod template that the run wrote, as `kubectl set image` does. Undoing the rest of it
 * would start Pods that nobody has asked for, such as the new image with the old settings.
 */
function whyFixedForward({ item, before, after }: Write, current: KubeObject): string | undefined {
  const templatesOf = (object: KubeObject): Json[] => [...podTemplatesOf(object).values()];
  if (before !== undefined && jsonEqual(templatesOf(before), templatesOf(current))) return undefined;
  return whyOvertaken({ item, before, outcome: { action: 'configured', object: after } }, current);
}

/**
 * Gives the reason for leaving each object that was taken over, or that a Pod template ties to one. A newer apply of a
 * Deployment counts on the ConfigMap that it found in place, and a newer ConfigMap is meant for the Deployment as it is.
 */
export function takenOverAmong(
  currents: ReadonlyMap<Write, KubeObject>,
  fieldManager: string | undefined,
): Map<Write, string> {
  const reasons = new Map<Write, string>();
  for (const [write, current] of currents)
    if (isTakenOver(write, current, fieldManager)) reasons.set(write, TAKEN_OVER);
  for (const [write, current] of currents) {
    const reason = reasons.has(write) ? undefined : whyFixedForward(write, current);
    if (reason !== undefined) reasons.set(write, reason);
  }
  if (reasons.size === 0) return reasons;

  const byName = new Map(
    Array.from(currents, ([write, { kind, metadata }]) => [`${metadata.namespace} ${kind}/${metadata.name}`, write]),
  );
  const ties = new Map<Write, Write[]>();
  for (const [write, current] of currents) {
    for (const needed of [...needsOf(current)].flatMap(
      (name) => byName.get(`${current.metadata.namespace} ${name}`) ?? [],
    )) {
      addToGroup(ties, write, needed);
      addToGroup(ties, needed, write);
    }
  }
  const origins = [...reasons.keys()];
  for (const origin of origins) {
    const reason = `it goes with ${qualifiedName(origin.after)}, which someone has changed since`;
    const reached = [origin];
    for (const write of reached) {
      const fresh = (ties.get(write) ?? []).filter((tied) => !reasons.has(tied));
      for (const tied of fresh) reasons.set(tied, reason);
      reached.push(...fresh);
    }
  }
  return reasons;
}
