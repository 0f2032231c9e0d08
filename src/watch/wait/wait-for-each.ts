// The loop of `kubectl wait`.
import pLimit from 'p-limit';

import type { Client } from '../../client/client.js';
import { pluralName } from '../../client/discovery/rest-mapper.js';
import type { SelectOptions } from '../../client/options.js';
import { AbortScope } from '../../core/async/abort.js';
import { isKeelsonError, isTimeoutError, KeelsonError } from '../../core/errors.js';
import { compareBytewise } from '../../core/json/data.js';
import { type Kind, qualifiedName } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';
import { whyStillThere } from '../../status/readiness.js';
import { keyOf } from '../reflector/store.js';
import { waitFor, type WaitSelection } from './wait-for.js';

type Test = (object: KubeObject) => boolean;

/** What `waitForEach` takes. The selectors and `allNamespaces` apply to `kinds`. */
export interface WaitForEachOptions extends Pick<SelectOptions, 'labelSelector' | 'fieldSelector' | 'allNamespaces'> {
  /** A test of each object, or `'deleted'`. */
  until: Test | 'deleted';
  /** One limit for all the objects. With 0, each is looked at once. */
  timeoutMs: number;
  /** When it aborts, the wait rejects with its reason. */
  signal?: AbortSignal | undefined;
  /** Told of each outcome as soon as it is known. */
  onOutcome?: ((outcome: WaitOutcome) => void) | undefined;
}

/** How the wait for one object, or for a kind with no match, has ended. `subject` is a name such as `pod/web` or `pods`. */
export type WaitOutcome =
  | { type: 'met'; object: KubeObject }
  | { type: 'timed-out'; subject: string; reason?: string | undefined }
  | { type: 'failed'; error: KeelsonError };

/** The objects that are waited for: some by name, and all that match in some kinds. */
interface Targets {
  named?: readonly KubeObjectInput[] | undefined;
  kinds?: readonly Kind[] | undefined;
}

const READS_AT_ONCE = 8;

/**
 * Waits for several objects under one time limit, as `kubectl wait` does, and gives the outcome of each. Unlike
 * `waitFor`, it goes on to the other objects when one times out or cannot be read.
 *
 * @example
 * const outcomes = await waitForEach(kube, { kinds: [Pod] }, { until: hasCondition('Ready'), timeoutMs: 60_000 });
 */
export async function waitForEach(kube: Client, targets: Targets, options: WaitForEachOptions): Promise<WaitOutcome[]> {
  const selectors = ['labelSelector', 'fieldSelector', 'allNamespaces'];
  checkOptions('waitForEach', options, [...selectors, 'until', 'timeoutMs', 'signal', 'onOutcome']);
  const { named = [], kinds = [] } = targets;
  const { until } = options;
  const wait = new Wait(kube, options);
  if (until === 'deleted') await wait.untilGone(named, kinds);
  else if (named.length + kinds.length === 0) throw new KeelsonError('no objects passed to wait');
  else await wait.untilPassing(named, kinds, until);
  return wait.outcomes;
}

class Wait {
  readonly outcomes: WaitOutcome[] = [];
  readonly #kube: Client;
  readonly #signal: AbortSignal | undefined;
  readonly #selection: WaitSelection & { signal: AbortSignal | undefined };
  readonly #deadline: number;
  readonly #onOutcome: WaitForEachOptions['onOutcome'];

  constructor(kube: Client, options: WaitForEachOptions) {
    const { labelSelector = '', fieldSelector, allNamespaces, signal } = options;
    this.#kube = kube;
    this.#signal = signal;
    this.#selection = { labelSelector, fieldSelector, allNamespaces, signal };
    this.#deadline = performance.now() + options.timeoutMs;
    this.#onOutcome = options.onOutcome;
  }

  async untilGone(named: readonly KubeObjectInput[], kinds: readonly Kind[]): Promise<void> {
    const found = await pLimit(READS_AT_ONCE).map(named, (target) => this.#recordingFailure(() => this.#find(target)));
    const listed = await this.#listEach(kinds);
    for (const object of [...found, ...listed].flatMap((each) => each ?? []))
      await this.#recordingFailure(() => this.#untilOneIsGone(object));
  }

  async untilPassing(named: readonly KubeObjectInput[], kinds: readonly Kind[], test: Test): Promise<void> {
    for (const target of named) await this.#recordingFailure(() => this.#untilOnePasses(target, test));
    if (kinds.length === 0) return;

    let listed = await this.#listEach(kinds);
    while (listed.every((objects) => objects?.length === 0)) {
      if (!(await this.#inTime((timeoutMs) => this.#firstMatch(kinds, timeoutMs)))) return this.#nothingMatches(kinds);
      listed = await this.#listEach(kinds);
    }
    for (const [index, kind] of kinds.entries())
      await this.#recordingFailure(() => this.#untilAllPass(kind, listed[index] ?? [], test));
  }

  async #untilOneIsGone(object: KubeObject): Promise<void> {
    const isGone = await this.#inTime((timeoutMs) =>
      waitFor(this.#kube, object, { until: 'deleted', timeoutMs, signal: this.#signal }).then(() => true),
    );
    const last = isGone ? undefined : await this.#find(object);
    if (last?.metadata.uid !== object.metadata.uid) this.#record({ type: 'met', object });
    else this.#record({ type: 'timed-out', subject: qualifiedName(last), reason: whyStillThere(last) });
  }

  async #untilOnePasses(target: KubeObjectInput, until: Test): Promise<void> {
    const first = await this.#find(target);
    if (first !== undefined && until(first)) return this.#record({ type: 'met', object: first });
    const options = { until, signal: this.#signal };
    const last =
      (await this.#inTime((timeoutMs) => waitFor<KubeObject>(this.#kube, target, { ...options, timeoutMs }))) ??
      (await this.#find(target));
    if (last !== undefined) this.#judge([last], until);
    else this.#record({ type: 'timed-out', subject: qualifiedName(target), reason: 'it does not exist' });
  }

  /** Follows the selector rather than the listed objects, so a Pod that a rollout replaces holds nothing up. */
  async #untilAllPass(kind: Kind, listed: KubeObject[], until: Test): Promise<void> {
    if (listed.every(until)) return this.#judge(listed, until);
    const last =
      (await this.#inTime((timeoutMs) => waitFor(this.#kube, kind, { ...this.#selection, until, timeoutMs }))) ??
      (await this.#list(kind));
    if (last.length === 0) await this.#nothingMatches([kind]);
    last.sort((a, b) => compareBytewise(keyOf(a.metadata), keyOf(b.metadata)));
    this.#judge(last, until);
  }

  async #firstMatch(kinds: readonly Kind[], timeoutMs: number): Promise<KubeObject[]> {
    const scope = new AbortScope(this.#signal);
    try {
      const options = { ...this.#selection, until: () => true, timeoutMs, signal: scope.signal };
      return await Promise.race(kinds.map((kind) => waitFor(this.#kube, kind, options)));
    } finally {
      scope.abort();
      scope.release();
    }
  }

  #find(target: KubeObjectInput): Promise<KubeObject | undefined> {
    return this.#kube.find<KubeObject>(target, { signal: this.#signal });
  }

  async #list(kind: Kind): Promise<KubeObject[]> {
    return (await this.#kube.list(kind, this.#selection)).items;
  }

  /** Gives the matches of each kind, or `undefined` for a kind that could not be listed. */
  #listEach(kinds: readonly Kind[]): Promise<(KubeObject[] | undefined)[]> {
    return pLimit(READS_AT_ONCE).map(kinds, (kind) => this.#recordingFailure(() => this.#list(kind)));
  }

  /** Runs a wait with the time that is left, and gives `undefined` if that runs out. */
  async #inTime<Result>(wait: (timeoutMs: number) => Promise<Result>): Promise<Result | undefined> {
    const leftMs = this.#deadline - performance.now();
    try {
      return leftMs > 0 ? await wait(leftMs) : undefined;
    } catch (error) {
      if (this.#signal?.aborted || !isTimeoutError(error)) throw error;
      return undefined;
    }
  }

  async #recordingFailure<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (error) {
      if (this.#signal?.aborted || !isKeelsonError(error)) throw error;
      this.#record({ type: 'failed', error });
      return undefined;
    }
  }

  #judge(objects: KubeObject[], test: Test): void {
    for (const object of objects)
      this.#record(test(object) ? { type: 'met', object } : { type: 'timed-out', subject: qualifiedName(object) });
  }

  async #nothingMatches(kinds: readonly Kind[]): Promise<void> {
    const resources = await Promise.all(kinds.map((kind) => this.#kube.resolve(kind, { signal: this.#signal })));
    this.#record({ type: 'timed-out', subject: resources.map(pluralName).join(', '), reason: 'nothing matches' });
  }

  #record(outcome: WaitOutcome): void {
    this.outcomes.push(outcome);
    this.#onOutcome?.(outcome);
  }
}
