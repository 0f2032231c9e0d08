import type { Client } from '../client/client.js';
import { KeelsonError } from '../core/errors.js';
import type { KubeObject } from '../core/object.js';
import { checkOptions } from '../core/options.js';
import { checkCaches, checkSpec, listed, partOf, RUN_NAMES, SPEC_NAMES } from './check-options.js';
import type { ControllerDefinition } from './definition.js';
import { Manager } from './manager.js';
import type { RunControllersOptions } from './options.js';

declare const defined: unique symbol;

/** What `defineController` gives, for `runControllers`. */
export interface DefinedController {
  readonly [defined]: true;
}

/**
 * Reconciles each object of a kind, now and whenever it or what it owns changes, until the signal aborts or the client
 * is closed. An unknown or forbidden kind rejects at the start; later failures go to `onError`, and are retried.
 *
 * @example
 * await runController(kube, {
 *   for: Site,
 *   owns: [Deployment],
 *   async reconcile(site, { applyChildren, status }) {
 *     await applyChildren([deploymentFor(site)]);
 *     status.condition({ type: 'Ready', status: true, reason: 'Applied' });
 *   },
 *   signal,
 * });
 */
export async function runController<
  Read = KubeObject,
  Others extends readonly unknown[] = [],
  Cached extends readonly unknown[] = [],
  Owned extends readonly unknown[] = readonly KubeObject[],
>(kube: Client, options: ControllerDefinition<Read, Others, Owned> & RunControllersOptions<Cached>): Promise<void> {
  checkOptions('runController', options, [...SPEC_NAMES, ...RUN_NAMES]);
  const controllers = [partOf(options, SPEC_NAMES) as DefinedController];
  return runControllers(kube, { ...partOf(options, RUN_NAMES), controllers });
}

/** Has the compiler check one of the controllers that `runControllers` takes. */
export function defineController<
  Read = KubeObject,
  Others extends readonly unknown[] = [],
  Owned extends readonly unknown[] = readonly KubeObject[],
>(spec: ControllerDefinition<Read, Others, Owned>): DefinedController {
  return spec as unknown as DefinedController;
}

/**
 * Runs several controllers as one, with one informer for each kind, one Lease and one port.
 *
 * @example
 * const sites = defineController({ for: Site, reconcile });
 * await runControllers(kube, { controllers: [sites, backups], leaderElection: { name: 'shop' }, signal });
 */
export async function runControllers<Cached extends readonly unknown[] = []>(
  kube: Client,
  options: RunControllersOptions<Cached> & { controllers: readonly DefinedController[] },
): Promise<void> {
  checkOptions('runControllers', options, [...RUN_NAMES, 'controllers']);
  const specs = listed('controllers', options.controllers) as unknown as ControllerDefinition[];
  if (specs.length === 0) throw new KeelsonError('"controllers" is empty');
  for (const spec of specs) checkSpec(spec);
  checkCaches(options as RunControllersOptions);
  return new Manager(kube, specs, options as RunControllersOptions).run();
}
