import type { Client } from '../client/client.js';
import { abortable, AbortScope, onAbort } from '../core/async/abort.js';
import { callGuarded } from '../core/async/guarded-call.js';
import { KeelsonError, TimeoutError } from '../core/errors.js';
import { checkKind } from '../core/kind.js';
import { serveEndpoints } from '../endpoints/endpoints.js';
import type { KeyOrObject } from '../watch/informer/indexer.js';
import { report } from '../watch/report-error.js';
import { WebhookServer } from '../webhooks/server/server.js';
import { Caches } from './cache/caches.js';
import { idOf, selectedNamespacesOf } from './cache/plan.js';
import { Controller } from './controller.js';
import type { ControllerDefinition } from './definition.js';
import { Elector } from './lease/elector.js';
import { leaseTerms } from './lease/lease-terms.js';
import { metricsOf } from './metrics.js';
import type { Running, RunControllersOptions } from './options.js';

const DEFAULT_GRACE_PERIOD_MS = 10_000;
/** How long a reconcile is waited for after its signal has aborted. */
const LAST_CHANCE_MS = 2000;

/**
 * Runs controllers together, as controller-runtime's manager does. It starts the endpoints and the webhooks, fills the
 * caches, acquires the Lease, and only then starts the reconciles.
 */
export class Manager {
  readonly #kube: Client;
  readonly #options: RunControllersOptions;
  readonly #caches: Caches;
  readonly #controllers: Controller[];
  readonly #elector: Elector | undefined;
  readonly #webhooks: WebhookServer | undefined;
  /** When it aborts, so do the reconciles' signals, and their client refuses calls. */
  readonly #working: AbortScope;
  /** Takes the errors that belong to no single controller. */
  readonly #onError: ((error: Error) => unknown) | undefined;
  #isReconciling = false;

  constructor(kube: Client, specs: readonly ControllerDefinition[], options: RunControllersOptions) {
    const { leaderElection, onError } = options;
    const terms =
      leaderElection === undefined ? undefined : leaseTerms('leaderElection', leaderElection, kube.namespace);
    this.#kube = kube;
    this.#options = options;
    this.#onError = onError && ((error): unknown => onError(error, {}));
    this.#elector = terms && new Elector(kube, terms, this.#onError);
    this.#webhooks = options.webhooks && new WebhookServer(options.webhooks, onError);
    this.#working = new AbortScope(this.#elector?.lost);
    this.#caches = new Caches(specs, options);
    const context = { kube: kube.with({ signal: this.#working.signal }), caches: this.#caches, onError };
    this.#controllers = specs.map((spec) => new Controller(spec, context, selectedNamespacesOf(options, spec)));
    const twin = this.#controllers.find(({ name }, index, all) => all.findIndex((each) => each.name === name) < index);
    if (twin !== undefined) throw new KeelsonError(`two controllers are named ${twin.name}; give each its own name`);
  }

  async run(): Promise<void> {
    const lost = this.#elector?.lost;
    const stopping = new AbortScope(this.#options.signal, this.#kube.closed, lost);
    // The caches outlive the signal, since a reconcile in its grace period reads them.
    const caching = new AbortScope();
    let closeEndpoints: (() => Promise<void>) | undefined;
    try {
      stopping.signal.throwIfAborted();
      closeEndpoints = await this.#serve();
      await this.#webhooks?.start();
      await abortable(this.#caches.start(this.#kube, caching.signal, this.#onError), stopping.signal);
      await this.#elector?.acquire(stopping.signal);
      stopping.signal.throwIfAborted();
      await this.#work(stopping.signal);
    } catch (error) {
      if (!stopping.signal.aborted) throw error;
    } finally {
      const hasEnded = await this.#drain();
      await (hasEnded ? this.#elector?.release() : this.#elector?.resign());
      this.#isReconciling = false;
      caching.abort();
      await Promise.all([this.#caches.stop(), this.#webhooks?.stop(this.#options.gracePeriodMs)]);
      await closeEndpoints?.();
      stopping.release();
    }
    lost?.throwIfAborted();
  }

  async #serve(): Promise<(() => Promise<void>) | undefined> {
    const { endpoints, leaderElection } = this.#options;
    if (endpoints === undefined) return undefined;
    return serveEndpoints(endpoints, {
      // A Service sends reviews only to ready Pods, and the caches may need a conversion to fill, so they cannot count then.
      whyNotReady: () =>
        this.#webhooks?.whyNotReady() ?? (this.#webhooks?.converts ? undefined : this.#caches.whyNotCurrent()),
      metrics: () => {
        const isLeader = this.#isReconciling && this.#elector?.lost.aborted === false;
        const election = leaderElection && { name: leaderElection.name, isLeader };
        return metricsOf(this.#controllers, election) + (this.#webhooks?.metrics() ?? '');
      },
      onError: (thrown) => report('the endpoints', thrown, this.#onError),
    });
  }

  #work(stopping: AbortSignal): Promise<void> {
    this.#isReconciling = true;
    for (const controller of this.#controllers) controller.start();
    const running: Running = { cache: this.#caches.seenFrom(undefined), enqueue: (object) => this.#enqueue(object) };
    callGuarded(
      () => this.#options.onReady?.(running),
      (thrown) => report('onReady', thrown, this.#onError),
    );
    return new Promise((resolve) =>
      onAbort(stopping, () => {
        // The queues close synchronously, so that no reconcile starts between the abort and the next turn of the event
        // loop.
        for (const { queue } of this.#controllers) void queue.close();
        resolve();
      }),
    );
  }

  #enqueue(trigger: Parameters<Running['enqueue']>[0]): void {
    const id = 'metadata' in trigger ? idOf(checkKind(trigger)) : undefined;
    if (id === undefined && this.#controllers.length > 1) {
      throw new KeelsonError('with several controllers, enqueue needs the kind too: { ...Kind, metadata }');
    }
    const concerned = this.#controllers.filter(({ kind }) => id === undefined || idOf(kind) === id);
    if (concerned.length === 0) throw new KeelsonError(`no controller here is for ${id}`);
    for (const each of concerned) {
      const namespaces = each.namespaces ?? [this.#kube.namespace];
      each.enqueue(trigger as KeyOrObject, namespaces.length === 1 ? namespaces[0] : undefined);
    }
  }

  /**
   * Ends the reconciles, and gives whether all have ended. While one still runs, the Lease must not be released early.
   */
  async #drain(): Promise<boolean> {
    const { gracePeriodMs = DEFAULT_GRACE_PERIOD_MS } = this.#options;
    const ended = Promise.all(this.#controllers.map(({ queue }) => queue.close()));
    await settlesWithin(ended, gracePeriodMs, this.#working.signal, this.#kube.closed);
    this.#working.abort(new KeelsonError('the controller has stopped'));
    if (await settlesWithin(ended, LAST_CHANCE_MS)) return true;

    const error = new TimeoutError('the controller has stopped, but this reconcile ignores its signal and runs on');
    for (const each of this.#controllers) for (const { key } of each.queue.running()) each.report(error, key);
    return false;
  }
}

async function settlesWithin(work: Promise<unknown>, ms: number, ...signals: AbortSignal[]): Promise<boolean> {
  const scope = new AbortScope(...signals);
  scope.abortAfter(ms, () => new TimeoutError('it has not settled'));
  try {
    await abortable(work, scope.signal);
    return true;
  } catch {
    return false;
  } finally {
    scope.release();
  }
}
