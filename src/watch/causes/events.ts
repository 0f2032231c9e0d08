// Picks, of all the Events about an object, the few that explain its present state.
import { valueAt } from '../../core/json/field-path.js';
import type { KubeObject } from '../../core/object.js';
import type { Event } from '../../kinds/core/v1.js';
import { hasReachedContainers } from '../../status/stuck-pod.js';
import { conditionWithStatus } from '../../status/workload.js';
import type { ObjectName } from './cause.js';

/** An object whose Events are wanted. Without a uid, those of an earlier namesake count too. */
export interface Subject extends ObjectName {
  uid?: string | undefined;
}

export const CLAIM = 'PersistentVolumeClaim';
const MOST_EVENTS = 3;
/** The kubelet sends these after the Event that says why a pull failed, and under the same reason. */
const SAYS_NOTHING = /^Error: (?:ErrImagePull|ImagePullBackOff)$/;
const BEFORE_CONTAINERS = /^Failed(?:Mount|AttachVolume|MapVolume|CreatePodSandBox)$|^NetworkNotReady$/;

/** When an Event last happened, by whichever of its fields its source fills in. */
export function timeOf({ series, lastTimestamp, eventTime, metadata }: Event): number {
  return Date.parse(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp);
}

/** The newest Event of each reason, newest first. */
export function mostTelling(events: readonly Event[]): Event[] {
  const byReason = new Map<string | undefined, Event>();
  for (const event of events.toSorted((a, b) => timeOf(b) - timeOf(a)))
    if (!byReason.has(event.reason) && !SAYS_NOTHING.test(event.message ?? '')) byReason.set(event.reason, event);
  return [...byReason.values()].slice(0, MOST_EVENTS);
}

/** Whether a Pod has got past the step that an Event complains of. */
export function isOvercome({ reason = '' }: Event, pod: KubeObject): boolean {
  if (reason === 'FailedScheduling') return isScheduled(pod);
  return BEFORE_CONTAINERS.test(reason) && hasReachedContainers(pod);
}

export function isScheduled(pod: KubeObject): boolean {
  return Boolean(valueAt(pod, ['spec', 'nodeName']) ?? conditionWithStatus(pod, 'PodScheduled', 'True'));
}

/** When an object's spec was last written, by the server's clock. An earlier Event is about an earlier spec. */
export function lastChangeOf({ metadata: { generation = 1, managedFields = [] } }: KubeObject): number {
  const writers = generation === 1 ? [] : managedFields.filter(({ fieldsV1 }) => valueAt(fieldsV1, ['f:spec']));
  return Math.max(0, ...writers.map(({ time }) => (time ? Date.parse(time) : 0)));
}
