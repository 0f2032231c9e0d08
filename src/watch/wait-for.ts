import type { Client, ObjectRef } from '../client/client.js';
import type { Named } from '../client/options.js';
import { nameOf, type Target } from '../client/paths.js';
import { AbortScope } from '../core/abort.js';
import { KeelsonError, TimeoutError } from '../core/errors.js';
import { checkKind, type Kind, qualifiedName } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { checkOptions } from '../core/options.js';
import { whyNotReady, whyStillThere } from './readiness.js';
import { narrowToName } from './watch.js';
import { Watcher } from './watcher.js';

/** What `waitFor` takes. */
export interface WaitOptions<Until> {
  /** A test of the object, `'ready'` for its kind's usual test, or `'deleted'`. */
  until: Until;
  /** By default the object's own, or else the client's. */
  namespace?: string | undefined;
  /** By default five minutes. `Infinity` waits for good. */
  timeoutMs?: number | undefined;
  /** When it aborts, the wait rejects with its reason. */
  signal?: AbortSignal | undefined;
}

type Present<Read> = 'ready' | ((object: Read) => boolean | undefined | Promise<boolean | undefined>);

const DEFAULT_TIMEOUT_MS = 300_000;

/**
 * Waits until an object is in some state, and gives it as it then is. One that does not exist yet is waited for.
 * Running out of time is a `TimeoutError` that says what was still missing.
 *
 * @example
 * await waitFor(kube, web, { until: (d) => d.status?.readyReplicas === 3, timeoutMs: 60_000 });
 */
export function waitFor<Read = KubeObject>(
  kube: Client,
  object: ObjectRef<Read, unknown>,
  options: WaitOptions<Present<NoInfer<Read>>>,
): Promise<Read>;
export function waitFor<Read = KubeObject>(
  kube: Client,
  kind: Kind<Read, unknown>,
  options: WaitOptions<Present<NoInfer<Read>>> & Named,
): Promise<Read>;
export function waitFor(
  kube: Client,
  object: ObjectRef<unknown, unknown>,
  options: WaitOptions<'deleted'>,
): Promise<undefined>;
export function waitFor(
  kube: Client,
  kind: Kind<unknown, unknown>,
  options: WaitOptions<'deleted'> & Named,
): Promise<undefined>;
export async function waitFor(
  kube: Client,
  target: Target,
  options: WaitOptions<Present<KubeObject> | 'deleted'>,
): Promise<KubeObject | undefined> {
  checkOptions('waitFor', options, ['until', 'name', 'namespace', 'timeoutMs', 'signal']);
  const { until, namespace, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  if (typeof until !== 'function' && until !== 'ready' && until !== 'deleted') {
    throw new KeelsonError(`"until" must be a function, 'ready' or 'deleted'`);
  }
  const name = nameOf(checkKind(target), options);
  const title = qualifiedName({ apiVersion: target.apiVersion, kind: target.kind, metadata: { name } });
  let obstacle = 'the server has not answered';
  const scope = new AbortScope(options.signal, kube.closed);
  const watcher = new Watcher(kube, target, { namespace, fieldSelector: narrowToName(name), signal: scope.signal });
  scope.abortAfter(
    timeoutMs,
    () => new TimeoutError(`gave up on ${title} after ${timeoutMs} ms: ${watcher.lastFailure?.message ?? obstacle}`),
  );

  try {
    let current: KubeObject | undefined;
    let uid = target.metadata?.uid;
    for await (const event of watcher.events()) {
      if (event.type !== 'SYNCED') current = event.type === 'DELETED' ? undefined : event.object;
      if (until === 'deleted') {
        uid ||= current?.metadata.uid;
        if (current === undefined || current.metadata.uid !== uid) break;
        obstacle = whyStillThere(current);
      } else if (current === undefined) {
        obstacle = 'it does not exist';
      } else if (until === 'ready') {
        const notReady = whyNotReady(current);
        if (notReady === undefined) return current;
        if (notReady.failed === true) throw new KeelsonError(`${title} will not become ready: ${notReady.reason}`);
        obstacle = notReady.reason;
      } else {
        if (await until(current)) return current;
        obstacle = 'the condition is not met';
      }
    }
    return undefined;
  } finally {
    scope.release();
  }
}
