import type { RawRequest } from '../../client/options.js';
import { KeelsonError } from '../../core/errors.js';
import { checkPodOptions, checkWhole, type ContainerOptions } from '../options.js';

/** What `logs` takes. */
export interface LogOptions extends ContainerOptions {
  /** Reads every container, init and ephemeral ones too. */
  allContainers?: boolean | undefined;
  /** Goes on with what is written later. Of a workload or a selector, that includes later Pods, from their first line. */
  follow?: boolean | undefined;
  /** Reads the container's run before its last restart. */
  previous?: boolean | undefined;
  /** Gives the time at which the node recorded each line. */
  timestamps?: boolean | undefined;
  /** Begins this many lines before the end of each log. */
  tail?: number | undefined;
  /** Begins this long ago, rounded up to a second. */
  sinceMs?: number | undefined;
  /** Begins at this time, which as text is RFC 3339. */
  sinceTime?: Date | string | undefined;
  /** Ends each log after this many bytes, even inside a line. */
  limitBytes?: number | undefined;
  /** Following more logs than this at once is an error. By default there is no limit. */
  maxStreams?: number | undefined;
  /** Has the API server accept any certificate from the node. */
  insecureSkipTlsVerifyBackend?: boolean | undefined;
  /**
   * How long to wait, when following, for a Pod to start once no log is left open. By default 60,000. With `Infinity`,
   * only the signal ends it. The later Pods of an unfinished Job are awaited without a limit.
   */
  podTimeoutMs?: number | undefined;
  /** When it aborts, a log that is followed just ends, and any other rejects with its reason. */
  signal?: AbortSignal | undefined;
  /** Called for each log that cannot be read, while the others go on. Without it, the first failure is thrown. */
  onError?: ((error: Error) => unknown) | undefined;
}

const VALUES = ['container', 'tail', 'sinceMs', 'sinceTime', 'limitBytes', 'maxStreams', 'onError'];
const SWITCHES = ['allContainers', 'follow', 'previous', 'timestamps', 'insecureSkipTlsVerifyBackend'];
const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;

export function checkLogOptions(call: string, options: LogOptions, switches: string[] = []): void {
  checkPodOptions(call, options, VALUES, [...SWITCHES, ...switches]);
  const { container, allContainers, sinceMs, sinceTime } = options;
  checkWhole('tail', options.tail, 0);
  checkWhole('limitBytes', options.limitBytes, 1);
  checkWhole('maxStreams', options.maxStreams, 1);
  if (container !== undefined && allContainers === true) {
    throw new KeelsonError('container cannot be combined with allContainers');
  }
  if (sinceTime === undefined) return;
  if (sinceMs !== undefined) throw new KeelsonError('sinceMs cannot be combined with sinceTime');
  if (!isTime(sinceTime)) throw new KeelsonError('sinceTime must be a Date, or text such as 2025-01-31T12:00:00Z');
}

export function isTime(time: Date | string): boolean {
  return typeof time === 'string' ? RFC_3339.test(time) && Date.parse(time) < Infinity : time?.getTime?.() < Infinity;
}

/** The query of a request to a Pod's `log` subresource, which Kubernetes calls `PodLogOptions`. */
export function logQuery(container: string, options: LogOptions): RawRequest['query'] {
  const { follow, previous, timestamps, insecureSkipTlsVerifyBackend, tail, limitBytes, sinceMs, sinceTime } = options;
  const switches = Object.entries({
    follow,
    previous,
    timestamps,
    insecureSkipTLSVerifyBackend: insecureSkipTlsVerifyBackend,
  });
  return {
    container,
    ...Object.fromEntries(switches.filter(([, isOn]) => isOn)),
    tailLines: ifFinite(tail),
    limitBytes: ifFinite(limitBytes),
    sinceSeconds: ifFinite(sinceMs === undefined ? undefined : Math.max(1, Math.ceil(sinceMs / 1000))),
    sinceTime: typeof sinceTime === 'object' ? sinceTime.toISOString() : sinceTime,
  };
}

function ifFinite(count: number | undefined): number | undefined {
  return count === Infinity ? undefined : count;
}
