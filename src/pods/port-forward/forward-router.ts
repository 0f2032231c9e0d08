import type { Client } from '../../client/client.js';
import { isApiError, KeelsonError } from '../../core/errors.js';
import { isKind, qualifiedName } from '../../core/kind.js';
import { Service } from '../../kinds/core/v1.js';
import { isGroup, onePodOf, readTarget } from '../find-pod.js';
import type { PodOptions, PodTarget } from '../options.js';
import { hasCompleted } from '../rank-pods.js';
import { needsSpdy, type Route } from './forward-connection.js';
import { resolvePort } from './ports.js';

type Terms = PodOptions & { port: number | string; signal: AbortSignal };
type Found = Route & { offeredPort: number };

/** The target is a single Pod, and that Pod has completed. */
class PodCompleted extends KeelsonError {}

/**
 * Holds the Pod and port that a port-forward's connections go to, and resolves the target again when a connection
 * fails.
 */
export class Router {
  readonly #find: () => Promise<Found>;
  readonly #onGone: () => void;
  #search: Promise<void> | undefined;
  route: Route;
  /** Set once the target itself has been deleted or has completed. */
  gone: Error | undefined;
  /** The port's number on the Service, or else on the Pod, when the forward started. */
  readonly offeredPort: number;

  /** `onGone` is called when `gone` is set. */
  static async start(kube: Client, target: PodTarget, terms: Terms, onGone: () => void): Promise<Router> {
    const find = (): Promise<Found> => findRoute(kube, target, terms);
    return new Router(await find(), find, onGone);
  }

  private constructor(first: Found, find: () => Promise<Found>, onGone: () => void) {
    this.route = first;
    this.offeredPort = first.offeredPort;
    this.#find = find;
    this.#onGone = onGone;
  }

  /**
   * Returns a route to a Pod other than the one that failed, if there is one. Connections that fail together share one
   * lookup.
   */
  async after(failed: Route): Promise<Route | undefined> {
    if (this.route === failed) await (this.#search ??= this.#lookAgain().finally(() => (this.#search = undefined)));
    return this.route.pod.metadata.uid === failed.pod.metadata.uid ? undefined : this.route;
  }

  async #lookAgain(): Promise<void> {
    try {
      this.route = await this.#find();
    } catch (error) {
      // Any other failure may pass, so the next connection that fails will look again.
      if (!isApiError(error, 'NotFound') && !(error instanceof PodCompleted)) return;
      this.gone = error;
      this.#onGone();
    }
  }
}

async function findRoute(kube: Client, target: PodTarget, terms: Terms): Promise<Found> {
  const found = await readTarget(kube, target, terms);
  const pod = await onePodOf(kube, found, terms);
  if (pod.status?.phase !== 'Running') {
    const Refusal = hasCompleted(pod) && !isGroup(found) ? PodCompleted : KeelsonError;
    throw new Refusal(`cannot forward a port: ${qualifiedName(pod)} is not running, but ${pod.status?.phase}`);
  }
  const owner = isGroup(found) ? found.owner : undefined;
  const { offered, remote } = resolvePort(terms.port, pod, isKind(owner, Service) ? owner : undefined);
  return { pod, port: remote, offeredPort: offered, prefersSpdy: await needsSpdy(kube, pod, terms.signal) };
}
