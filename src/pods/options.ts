import type { Client, ObjectRef } from '../client/client.js';
import { AbortScope } from '../core/async/abort.js';
import { KeelsonError, TimeoutError } from '../core/errors.js';
import type { Kind } from '../core/kind.js';
import { checkAboveZero, checkOptions } from '../core/options.js';
import type { Selector } from '../core/selectors/selector.js';

/** A Pod, or something that selects Pods, such as a Deployment, a Job or a Service: as an object, or as a kind. */
export type PodTarget = Kind<unknown, unknown> | ObjectRef<unknown, unknown>;

/** What every call about a Pod takes. */
export interface PodOptions {
  /** Names the object, when the call is given only its kind. */
  name?: string | undefined;
  /** With the kind `Pod`, picks by label in place of a name. */
  labelSelector?: Selector | undefined;
  /** By default the object's own, or else the client's. */
  namespace?: string | undefined;
  /** How long to wait for a workload or a selector to have a Pod that runs. By default 60,000. */
  podTimeoutMs?: number | undefined;
  /** When it aborts, the call rejects with its reason, and every connection is closed. */
  signal?: AbortSignal | undefined;
}

/** What every call about one container takes. */
export interface ContainerOptions extends PodOptions {
  /** By default the one that the annotation `kubectl.kubernetes.io/default-container` names, or else the first. */
  container?: string | undefined;
}

/** The option that every call which returns a promise takes. */
export interface Timed {
  /** How long the call may take to resolve. By default only its single requests have a limit, which is the client's. */
  timeoutMs?: number | undefined;
}

const POD_OPTIONS = ['name', 'labelSelector', 'namespace', 'podTimeoutMs', 'signal'];

/**
 * Checks the options that all Pod calls share, and allows those named in `own` and `switches`. A switch must be a
 * boolean.
 */
export function checkPodOptions(call: string, options: object, own: string[], switches: string[] = []): void {
  const choices = Object.fromEntries(switches.map((name) => [name, [true, false]]));
  checkOptions(call, options, [...POD_OPTIONS, ...own, ...switches], choices);
  checkAboveZero(options, ['timeoutMs', 'podTimeoutMs']);
}

/** Throws unless an option is absent, `Infinity`, or a whole number of at least `least`. */
export function checkWhole(name: string, value: number | undefined, least: number): void {
  if (value === undefined || (value >= least && Math.trunc(value) === value)) return;
  throw new KeelsonError(`${name} must be a whole number, ${least} or more`);
}

/**
 * An abort scope for one call, which aborts with the caller's signal, on `kube.close()`, or after `timeoutMs`. The
 * caller must release it.
 */
export function scopeOf(kube: Client, call: string, { signal, timeoutMs }: PodOptions & Timed): AbortScope {
  const scope = new AbortScope(signal, kube.closed);
  if (timeoutMs !== undefined) {
    scope.abortAfter(timeoutMs, () => new TimeoutError(`${call} took longer than ${timeoutMs} ms`));
  }
  return scope;
}

/**
 * Runs `work` in a call's abort scope, and aborts that scope afterwards, which closes any connection that is still
 * open.
 */
export async function withScope<Result>(
  kube: Client,
  call: string,
  options: PodOptions & Timed,
  work: (scope: AbortScope) => Promise<Result>,
): Promise<Result> {
  const scope = scopeOf(kube, call, options);
  try {
    return await work(scope);
  } catch (error) {
    throw scope.signal.aborted ? scope.signal.reason : error;
  } finally {
    scope.abort();
    scope.release();
  }
}
