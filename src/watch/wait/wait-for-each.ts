// The loop of `kubectl wait`.
import type { Client } from '../../client/client.js';
import { pluralName } from '../../client/discovery/rest-mapper.js';
import { isRefusal, readEach, type ResourceSelection } from '../../client/verbs/read-each.js';
import { abortable, AbortScope } from '../../core/async/abort.js';
import { isKeelsonError, isObjectFailedError, isTimeoutError, KeelsonError, TimeoutError } from '../../core/errors.js';
import { compareBytewise } from '../../core/json/data.js';
import { type Kind, qualifiedName } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';
import { whyStillThere } from '../../status/readiness.js';
import { Explainer } from '../causes/explainer.js';
import { keyOf } from '../reflector/store.js';
import { checkUntil, type WaitTest, type WhyUnmet, whyUnmetOf } from './goals.js';
import { DEFAULT_TIMEOUT_MS, scopeForReads } from './time-limit.js';
import type { WaitForEachOptions, WaitOutcome, WaitTargets } from './wait-for-each-terms.js';
import { waitFor, type WaitSelection } from './wait-for.js';

/**
 * Waits for several objects under one time limit, as `kubectl wait` does, and gives the outcome of each in the order of
 * `targets`. Unlike `waitFor`, it goes on to the other objects when one times out, fails, or is refused by the server.
 * A failure that concerns them all, such as a network error, is thrown.
 *
 * @example
 * const outcomes = await waitForEach(kube, { kinds: [Pod] }, { until: 'ready', timeoutMs: 60_000 });
 */
export async function waitForEach(
  kube: Client,
  targets: WaitTargets,
  options: WaitForEachOptions,
): Promise<WaitOutcome[]> {
  const selectors = ['labelSelector', 'fieldSelector', 'allNamespaces'];
  checkOptions('waitForEach', options, [
    ...selectors,
    'until',
    'timeoutMs',
    'signal',
    'onOutcome',
    'onWaiting',
    'showLogs',
  ]);
  const { until, onOutcome } = options;
  checkUntil(until);
  const { named = [], kinds = [] } = targets ?? {};
  if ((targets?.named ?? targets?.kinds) === undefined || ![named, kinds].every((list) => Array.isArray(list)))
    throw new KeelsonError('waitForEach needs a list of objects as "named", or of kinds as "kinds"');
  if (until !== 'deleted' && named.length + kinds.length === 0) throw new KeelsonError('no objects passed to wait');

  const wait = new Wait(kube, options);
  const selection = { named, kinds };
  const outcomes: WaitOutcome[] = [];
  try {
    for await (const outcome of until === 'deleted' ? wait.untilGone(selection) : wait.untilPassing(selection, until)) {
      outcomes.push(outcome);
      await onOutcome?.(outcome);
    }
    await wait.explainer?.conclude();
    return outcomes;
  } finally {
    wait.release();
  }
}

/** The objects that a read has found for one name or kind, or the outcome if the read was refused or ran out of time. */
type Look = KubeObject[] | WaitOutcome;

/** One named object, or one kind, with the ways to read and to watch it. */
interface Target {
  /** Its outcome while there is no such object. */
  absent: WaitOutcome;
  lookAgain: () => Promise<Look[]>;
  watchUntil: (until: WaitTest, timeoutMs: number) => Promise<KubeObject[]>;
}

/** Marks a `KeelsonError` as the test's, such as a JSONPath that finds two values. It ends the wait for one target. */
class TestFailure extends Error {
  declare readonly cause: KeelsonError;
}

const isEmpty = (look: Look): boolean => Array.isArray(look) && look.length === 0;

class Wait {
  readonly explainer: Explainer | undefined;
  readonly #kube: Client;
  readonly #selectors: WaitSelection;
  readonly #deadline: number;
  readonly #outOfTime = new TimeoutError('the time ran out before it was read and tested');
  readonly #scope: AbortScope;
  readonly #pluralNames = new Map<Kind, string>();
  /** Once a watch has taken time, the first reads are out of date. */
  #hasWatched = false;

  constructor(kube: Client, options: WaitForEachOptions) {
    const { labelSelector = '', fieldSelector, allNamespaces, timeoutMs = DEFAULT_TIMEOUT_MS, signal } = options;
    this.#kube = kube;
    this.#selectors = { labelSelector, fieldSelector, allNamespaces };
    this.#deadline = performance.now() + timeoutMs;
    this.#scope = scopeForReads(timeoutMs, () => this.#outOfTime, signal, kube.closed);
    this.explainer = Explainer.start(kube, options, (error) => this.#scope.abort(error));
  }

  /** Ends the reads that are still running, as they may be after an error. */
  release(): void {
    this.explainer?.stop();
    this.#scope.abort();
    this.#scope.release();
  }

  async *untilGone(selection: ResourceSelection<Kind>): AsyncGenerator<WaitOutcome> {
    for (const look of await this.#lookAt(selection)) {
      if (!Array.isArray(look)) yield look;
      else for (const object of look) yield await this.#untilOneIsGone(object).catch(failedOutcome);
    }
  }

  async *untilPassing({ named, kinds }: ResourceSelection<Kind>, test: WaitTest): AsyncGenerator<WaitOutcome> {
    const looks = await this.#lookAt({ named, kinds });
    for (const [index, object] of named.entries())
      yield* await this.#untilAllPass(this.#namedTarget(object), looks[index]!, test);
    if (kinds.length === 0) return;

    const lists = await this.#untilAnyMatches(kinds, looks.slice(named.length));
    if (lists.every(isEmpty)) yield this.#nothingMatches(kinds);
    for (const [index, list] of lists.entries())
      if (!isEmpty(list)) yield* await this.#untilAllPass(this.#kindTarget(kinds[index]!), list, test);
  }

  async #untilOneIsGone(object: KubeObject): Promise<WaitOutcome> {
    const { signal } = this.#scope;
    const noneLeft = await this.#watchInTime((timeoutMs) =>
      waitFor(this.#kube, object, { until: 'deleted', timeoutMs, signal }).then((): Look => []),
    );
    const look = noneLeft ?? (await this.#latest([object], this.#namedTarget(object)));
    if (!Array.isArray(look)) return look;
    const last = look.find(({ metadata }) => metadata.uid === object.metadata.uid);
    if (last === undefined) return { type: 'met', object };
    return { type: 'timed-out', subject: qualifiedName(last), reason: whyStillThere(last) };
  }

  /** Gives the lists of the kinds once one of them has a match, or the time has run out. A refused watch gives only its outcome. */
  async #untilAnyMatches(kinds: readonly Kind[], firstLists: Look[]): Promise<Look[]> {
    const listAgain = (): Promise<Look[]> => this.#lookAt({ named: [], kinds });
    let lists = this.#hasWatched ? await listAgain() : firstLists;
    while (lists.every(isEmpty) && this.#leftMs() > 0) {
      const match = await this.#watchInTime((timeoutMs) => this.#firstMatch(kinds, timeoutMs)).catch(failedOutcome);
      if (match === undefined) break;
      if (!Array.isArray(match)) return [match];
      lists = await listAgain();
    }
    return lists;
  }

  async #firstMatch(kinds: readonly Kind[], timeoutMs: number): Promise<KubeObject[]> {
    const scope = new AbortScope(this.#scope.signal);
    try {
      const options = { ...this.#selectors, until: () => true, timeoutMs, signal: scope.signal };
      return await Promise.race(kinds.map((kind) => waitFor(this.#kube, kind, options)));
    } finally {
      scope.abort();
      scope.release();
    }
  }

  /** Waits until each of the target's objects has passed the test or has failed. */
  async #untilAllPass(target: Target, first: Look, test: WaitTest): Promise<WaitOutcome[]> {
    if (!Array.isArray(first)) return [first];
    const whyUnmet = whyUnmetOf(this.#kube, test, this.#scope.signal);
    const outcomeOf = (object: KubeObject): Promise<WaitOutcome> => this.#outcomeOf(object, test, whyUnmet);
    const outcomesOf = async (look: Look): Promise<WaitOutcome[]> => {
      if (!Array.isArray(look)) return [look];
      const outcomes = [];
      for (const object of look) outcomes.push(await outcomeOf(object));
      return outcomes.length > 0 ? outcomes : [target.absent];
    };
    const noted = this.explainer?.count ?? 0;
    try {
      const outcomes = await outcomesOf(await this.#latest(first, target));
      if (outcomes.every(({ type }) => type !== 'timed-out') || this.#leftMs() <= 0) return outcomes;
      const isSettled = async (object: KubeObject): Promise<boolean> => (await outcomeOf(object)).type !== 'timed-out';
      const settled = await this.#watchInTime((timeoutMs) => target.watchUntil(isSettled, timeoutMs));
      // The objects that were deleted during the watch are no longer awaited.
      this.explainer?.forgetSince(noted);
      return await outcomesOf(settled ?? (await this.#latest(first, target)));
    } catch (error) {
      return [failedOutcome(error)];
    }
  }

  /** The outcome that an object would have if the wait ended now. */
  async #outcomeOf(object: KubeObject, test: WaitTest, whyUnmet: WhyUnmet): Promise<WaitOutcome> {
    const { signal } = this.#scope;
    const subject = qualifiedName(object);
    try {
      const reason = await abortable(whyUnmet(object), signal);
      this.explainer?.note(object, reason);
      if (reason === undefined) return { type: 'met', object };
      return test === 'ready' ? { type: 'timed-out', subject, reason } : { type: 'timed-out', subject };
    } catch (error) {
      if (isObjectFailedError(error)) {
        this.explainer?.note(object, 'it has failed');
        return { type: 'failed', error };
      }
      if (test !== 'ready' && !signal.aborted && isKeelsonError(error)) throw new TestFailure('', { cause: error });
      return this.#timedOutOutcome(subject, error);
    }
  }

  #namedTarget(object: KubeObjectInput): Target {
    const { signal } = this.#scope;
    return {
      absent: { type: 'timed-out', subject: qualifiedName(object), reason: 'it does not exist' },
      lookAgain: () => this.#lookAt({ named: [object], kinds: [] }),
      watchUntil: async (until, timeoutMs) => [
        await waitFor<KubeObject>(this.#kube, object, { until, timeoutMs, signal }),
      ],
    };
  }

  /** The watch follows the selector rather than the listed objects, so a Pod that a rollout replaces holds nothing up. */
  #kindTarget(kind: Kind): Target {
    const { signal } = this.#scope;
    return {
      absent: this.#nothingMatches([kind]),
      lookAgain: () => this.#lookAt({ named: [], kinds: [kind] }),
      watchUntil: async (until, timeoutMs) => {
        const objects = await waitFor(this.#kube, kind, { ...this.#selectors, until, timeoutMs, signal });
        return objects.sort((a, b) => compareBytewise(keyOf(a.metadata), keyOf(b.metadata)));
      },
    };
  }

  async #latest(first: Look, target: Target): Promise<Look> {
    return this.#hasWatched ? (await target.lookAgain())[0]! : first;
  }

  async #lookAt(selection: ResourceSelection<Kind>): Promise<Look[]> {
    const { signal } = this.#scope;
    const list = async (kind: Kind): Promise<KubeObject[]> => {
      this.#pluralNames.set(kind, pluralName(await this.#kube.resolve(kind, { signal })));
      return (await this.#kube.list(kind, { ...this.#selectors, signal })).items;
    };
    const results = await readEach<Kind, Look>(selection, {
      get: (target) =>
        this.#kube.find<KubeObject>(target, { signal }).then(
          (object) => (object === undefined ? [] : [object]),
          (error: unknown) => this.#timedOutOutcome(qualifiedName(target), error),
        ),
      list: (kind) => list(kind).catch((error: unknown) => this.#timedOutOutcome(this.#nameOf(kind), error)),
    });
    return results.map((result) => ('found' in result ? result.found : failedOutcome(result.refusal)));
  }

  /** Runs a watch with the time that is left, and gives `undefined` if that runs out. */
  async #watchInTime<Result>(watch: (timeoutMs: number) => Promise<Result>): Promise<Result | undefined> {
    const leftMs = this.#leftMs();
    if (leftMs <= 0) return undefined;
    this.#hasWatched = true;
    try {
      return await watch(leftMs);
    } catch (error) {
      const isOwnLimit = this.#scope.signal.aborted ? error === this.#outOfTime : isTimeoutError(error);
      if (!isOwnLimit) throw error;
      return undefined;
    }
  }

  #leftMs(): number {
    return this.#deadline - performance.now();
  }

  /** The outcome of a read or a test that the time limit has cut short. Any other error is thrown again. */
  #timedOutOutcome(subject: string, error: unknown): WaitOutcome {
    if (error !== this.#outOfTime) throw error;
    return { type: 'timed-out', subject, reason: this.#outOfTime.message };
  }

  #nothingMatches(kinds: readonly Kind[]): WaitOutcome {
    const subject = kinds.map((kind) => this.#nameOf(kind)).join(', ');
    return { type: 'timed-out', subject, reason: 'nothing matches' };
  }

  #nameOf(kind: Kind): string {
    return this.#pluralNames.get(kind) ?? kind.kind;
  }
}

/** The outcome for an error that concerns only one target. Any other error is thrown again. */
function failedOutcome(error: unknown): WaitOutcome {
  if (error instanceof TestFailure) return { type: 'failed', error: error.cause };
  if (isRefusal(error)) return { type: 'failed', error };
  throw error;
}
