import type { Client } from '../../client/client.js';
import type { KubeObject } from '../../core/object.js';
import { timestampNow } from '../../core/time.js';
import { writeStatus } from './write-status.js';

/** What a test may choose about a failure. */
export interface FailureDetails {
  /** The container that fails, which may be an init container. By default the first of `containers`. */
  container?: string | undefined;
  /** Replaces the usual explanation, in the status or the Event that would hold it. */
  message?: string | undefined;
  /** What a crashed container exits with. By default 1, or 137 for `OOMKilled`. */
  exitCode?: number | undefined;
}

/** What a cluster writes when an object fails: fields of its status, and Events, which are warnings by default. */
export interface Failure {
  status: object;
  events: { component: string; reason: string; message: string; type?: 'Normal'; fieldPath?: string }[];
}

/** The Events are written first, so that whoever sees the status can also find them. */
export async function writeFailure<Live>(
  kube: Client,
  live: KubeObject,
  signal: AbortSignal | undefined,
  failureOf: (latest: Live, now: Date) => Failure,
): Promise<KubeObject> {
  const { apiVersion, kind } = live;
  const { name, namespace, uid } = live.metadata;
  const now = timestampNow();
  for (const { component, fieldPath, ...fields } of failureOf(live as Live, new Date()).events) {
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { generateName: `${name.slice(0, 57)}-`, namespace },
      involvedObject: { apiVersion, kind, name, namespace, uid, fieldPath },
      type: 'Warning',
      source: { component },
      reportingComponent: component,
      count: 1,
      firstTimestamp: now,
      lastTimestamp: now,
      ...fields,
    };
    await kube.create(event, { signal });
  }
  return writeStatus<Live>(kube, live, signal, (latest, time) => failureOf(latest, time).status);
}
