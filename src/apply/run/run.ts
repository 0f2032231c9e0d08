import pLimit, { type LimitFunction } from 'p-limit';

import type { Client } from '../../client/client.js';
import { gated, type WriteGate } from '../../client/requests/write-gate.js';
import { AbortScope } from '../../core/async/abort.js';
import { isKeelsonError, type KeelsonError } from '../../core/errors.js';
import type { Given } from '../../core/manifest-input.js';
import type { KubeObjectInput } from '../../core/object.js';
import type { Progress, RunOptions } from '../options.js';
import { type AnyAction, ApplyError, type ApplyFailure, describeProblem, type Outcome } from '../outcome.js';
import type { Rollback } from '../rollback/report.js';
import { identityOf, type Item } from './items.js';
import { sourceOfWarning, withRefusedFields } from './refused-fields.js';
import type { Step } from './stages.js';

type Options<Done extends AnyAction> = RunOptions & { onOutcome?: ((outcome: Outcome<Done>) => void) | undefined };

type FailureDetails = Pick<ApplyFailure, 'fields' | 'causes'>;

/** What the steps of a run have in common. */
export interface RunContext {
  readonly kube: Client;
  readonly signal: AbortSignal;
  /** Holds a request back until fewer than `concurrency` are under way. */
  readonly limit: LimitFunction;
  readonly failures: readonly ApplyFailure[];
  /** The check that each write through `clientFor` must pass, while the run has an ApplySet's lock. */
  writeGate: WriteGate | undefined;
  fail(item: Given, stage: Step, error: KeelsonError, details?: FailureDetails): void;
  /** Fails one object. An abort, or an error that is not a `KeelsonError`, is thrown instead and ends the whole run. */
  failOrThrow(item: Given, stage: Step, error: unknown): undefined;
  warn(item: Given, problem: string): void;
  report(progress: Progress): void;
  /** The client for one object's writes, whose warnings from the server name that object and its file. */
  clientFor(item: Given): Client;
}

/** One call on a set of objects. It gathers their outcomes and failures. */
export class Run<Done extends AnyAction> implements RunContext {
  readonly kube: Client;
  readonly signal: AbortSignal;
  readonly limit: LimitFunction;
  writeGate: WriteGate | undefined;
  /** What was undone after a failure, for the `ApplyError`. */
  rollback: Rollback | undefined;
  readonly #options: Options<Done>;
  readonly #outcomes: Outcome<Done>[] = [];
  #failures: ApplyFailure[] = [];

  /** Gives the outcomes of `work`, or rejects with an `ApplyError` if any object failed. Nothing goes on after it. */
  static async perform<Done extends AnyAction>(
    kube: Client,
    options: Options<Done>,
    work: (run: Run<Done>) => Promise<void>,
  ): Promise<Outcome<Done>[]> {
    const scope = new AbortScope(options.signal, kube.closed);
    const run = new Run(kube.with({ namespace: options.namespace ?? kube.namespace }), scope.signal, options);
    let failures: ApplyFailure[];
    try {
      scope.signal.throwIfAborted();
      await work(run);
      failures = await run.limit.map(run.#failures, (each) => run.withFields(each));
    } finally {
      scope.abort();
      scope.release();
    }
    const [failure, ...others] = failures;
    if (failure !== undefined) throw new ApplyError(run.#outcomes, [failure, ...others], [], run.rollback);
    return run.#outcomes;
  }

  private constructor(kube: Client, signal: AbortSignal, options: Options<Done>) {
    this.kube = kube;
    this.signal = signal;
    this.limit = pLimit(options.concurrency ?? (options.order === 'file' ? 1 : 16));
    this.#options = options;
  }

  /** A view of this run for one step that writes nothing, and that may be ended by itself. Its failures are this run's. */
  withSignal(signal: AbortSignal): RunContext {
    const view = new Run(this.kube, signal, this.#options);
    view.#failures = this.#failures;
    return view;
  }

  get failures(): readonly ApplyFailure[] {
    return this.#failures;
  }

  get hasFailed(): boolean {
    return this.#failures.length > 0;
  }

  /**
   * Works on one group after another. A group's items run concurrently, except that two copies of one object keep their
   * order. Outcomes are reported in the items' order, and this call's are returned by item.
   */
  async each(
    groups: readonly (readonly Item[])[],
    work: (item: Item) => Promise<Outcome<Done> | undefined>,
    step?: Step,
  ): Promise<Map<Item, Outcome<Done>>> {
    const results = new Map<Item, Outcome<Done>>();
    const total = groups.reduce((sum, group) => sum + group.length, 0);
    let done = 0;
    for (const group of groups) {
      const latest = new Map<string, Promise<unknown>>();
      const started = group.map((item) => {
        const identity = identityOf(item.target);
        const start = (): Promise<Outcome<Done> | undefined> =>
          item.refusal === undefined ? this.limit(work, item) : Promise.reject(item.refusal);
        const result = latest.get(identity)?.then(start) ?? start();
        latest.set(
          identity,
          result.catch(() => {}),
        );
        return { item, result };
      });
      for (const { item, result } of started) {
        const stage = step ?? item.stage;
        this.report({ stage, done, total });
        const outcome = await result.catch((error: unknown) => this.failOrThrow(item, stage, error));
        if (++done === total) this.report({ stage, done, total });
        if (outcome === undefined) continue;
        results.set(item, outcome);
        this.#outcomes.push(outcome);
        this.#options.onOutcome?.(outcome);
      }
    }
    return results;
  }

  failOrThrow(item: Given, stage: Step, error: unknown): undefined {
    this.signal.throwIfAborted();
    if (!isKeelsonError(error)) throw error;
    this.fail(item, stage, error);
  }

  fail({ object, source }: Given, stage: Step, error: KeelsonError, details?: FailureDetails): void {
    this.#failures.push({ object, stage, error, source, ...details });
  }

  warn(item: Given, problem: string): void {
    this.#options.onWarning?.(describeProblem(item, problem));
  }

  clientFor(item: Given): Client {
    const warningPrefix = (warning: string): string =>
      `${describeProblem({ ...item, source: sourceOfWarning(item, warning) }, '')} `;
    const client = this.kube.with({ warningPrefix });
    return this.writeGate === undefined ? client : gated(client, this.writeGate);
  }

  report(progress: Progress): void {
    this.#options.onProgress?.(progress);
  }

  /** Gives a failure with the fields that the server has refused, and at their line. */
  withFields(failure: ApplyFailure): Promise<ApplyFailure> {
    return withRefusedFields(failure, (object) => this.#findLive(object));
  }

  /** The live copy only makes a message more exact, so a failure to read it is no error. */
  #findLive(object: KubeObjectInput): Promise<KubeObjectInput | undefined> {
    const { name = '', namespace } = object.metadata;
    return this.kube.find(object, { name, namespace, signal: this.signal }).catch(() => undefined);
  }
}
