import type { Client, ObjectRef } from '../client/client.js';
import { AbortScope } from '../core/async/abort.js';
import { KeelsonError, TimeoutError } from '../core/errors.js';
import { freezeJson } from '../core/json/data.js';
import { checkKind, qualifiedName } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { checkOptions } from '../core/options.js';
import { report } from '../watch/report-error.js';
import { Caches } from './cache/caches.js';
import { idOf, selectedNamespacesOf } from './cache/plan.js';
import { checkCaches, checkSpec, partOf, RUN_NAMES, SPEC_NAMES } from './check-options.js';
import { type ControllerDefinition, DEFAULT_RECONCILE_TIMEOUT_MS, nameOfController } from './definition.js';
import type { ReconcileResult, RunControllersOptions } from './options.js';
import { ObjectMemory, Reconciler } from './reconcile/reconciler.js';
import type { DefinedController } from './run-controller.js';

/** What `reconcileOnce` gives. */
export interface Reconciled<Read = KubeObject> {
  /** `{}`, or the `{ requeueAfterMs }` that the run gave. */
  result: ReconcileResult;
  /** The object as the server has it after the run, or `undefined` if it is gone. */
  object: Read | undefined;
}

/**
 * Runs one reconcile of an object that the cluster holds, as a running controller would: with its finalizer, children
 * and status, and with caches that are filled for this run. It rejects with what the reconcile throws.
 *
 * `controller` is what `defineController` gives, or the options of `runController`. Of the options for a whole run, it
 * uses `signal`, `onError` and those about caches and namespaces.
 *
 * @example
 * const { object } = await reconcileOnce(kube, sites, await kube.create(site));
 */
export async function reconcileOnce<
  Read = KubeObject,
  Others extends readonly unknown[] = [],
  Cached extends readonly unknown[] = [],
  Owned extends readonly unknown[] = readonly KubeObject[],
>(
  kube: Client,
  controller: DefinedController | (ControllerDefinition<Read, Others, Owned> & RunControllersOptions<Cached>),
  object: ObjectRef<Read, unknown>,
): Promise<Reconciled<Read>> {
  checkOptions('a controller', controller, [...SPEC_NAMES, ...RUN_NAMES]);
  const spec = partOf(controller, SPEC_NAMES) as ControllerDefinition;
  const options = partOf(controller, RUN_NAMES) as RunControllersOptions;
  checkSpec(spec);
  checkCaches(options);
  if (idOf(checkKind(object)) !== idOf(spec.for)) {
    throw new KeelsonError(`the controller is for ${idOf(spec.for)}, but was given a ${idOf(object)}`);
  }

  const name = nameOfController(spec);
  const onError = options.onError && ((error: Error): unknown => options.onError!(error, { controller: name }));
  const scope = new AbortScope(options.signal, kube.closed);
  const { signal } = scope;
  const caches = new Caches([spec], options);
  const reconciler = new Reconciler(spec, kube, caches, selectedNamespacesOf(options, spec));
  try {
    await caches.start(kube, signal, onError);
    const live = await kube.get(object as KubeObject, { signal });
    if (!reconciler.hasWorkFor(live)) {
      const why = reconciler.selects(live) ? 'is being deleted' : 'is outside its labelSelector or namespaces';
      throw new KeelsonError(`the controller ${name} would not reconcile ${qualifiedName(live)}, which ${why}`);
    }
    const { reconcileTimeoutMs: ms = DEFAULT_RECONCILE_TIMEOUT_MS } = spec;
    scope.abortAfter(ms, () => new TimeoutError(`the reconcile has run for more than its reconcileTimeoutMs of ${ms}`));
    const result = await reconciler.run({
      object: freezeJson(live),
      memory: new ObjectMemory(),
      signal,
      onError: (thrown) => report(`the controller ${name}`, thrown, onError),
    });
    signal.throwIfAborted();
    const after = await kube.find(live, { signal });
    return { result, object: after?.metadata.uid === live.metadata.uid ? (after as Read) : undefined };
  } finally {
    scope.abort();
    scope.release();
    await caches.stop();
  }
}
