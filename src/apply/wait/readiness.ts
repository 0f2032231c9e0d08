// How one run judges its objects, in all its waits: by the user's own test, or else by `healthOf`.
import { refusePromise } from '../../core/async/guarded-call.js';
import { KeelsonError, messageOf } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { healthOf, judgeHealth } from '../../status/health/health-of.js';
import { failed, type Health, NOT_OBSERVED, progressing, ready } from '../../status/health/health.js';
import { Report } from '../../status/health/report.js';
import { Quoter } from '../../watch/causes/quote.js';
import { isTransient } from '../../watch/transient.js';
import type { ApplyOptions, ReadyWait } from '../options.js';
import { identityOf, type Item } from '../run/items.js';
import type { RunContext } from '../run/run.js';
import { SideFacts } from './side-facts.js';

const STATES = new Set<unknown>(['ready', 'progressing', 'failed', 'unknown']);
const MOST_NAMED = 20;

export class Readiness {
  readonly terms: ReadyWait;
  readonly facts: SideFacts;
  /** Masks the values of the input's Secrets. */
  readonly quoter: Quoter = new Quoter();
  readonly #readyWhen: ReadyWait['health'];
  /** The names of the objects whose health was unknown when they were last judged, by identity. */
  readonly #unknown = new Map<string, string>();

  /** Throws if the user's test is wrong, so call it before anything is applied. */
  static async of(
    run: RunContext,
    items: readonly Item[],
    { wait, order, onWarning }: ApplyOptions,
  ): Promise<Readiness> {
    const terms = typeof wait === 'object' ? wait : {};
    const { kube, signal } = run;
    const readyWhen = terms.readyWhen?.length
      ? await (await import('./ready-when.js')).compileReadyWhen(terms.readyWhen, { kube, items, signal, onWarning })
      : undefined;
    const readiness = new Readiness(terms, new SideFacts(kube, signal), readyWhen);
    if (wait || order === 'waves') readiness.quoter.hideSecretsOf(items.map(({ target }) => target));
    return readiness;
  }

  private constructor(terms: ReadyWait, facts: SideFacts, readyWhen: ReadyWait['health']) {
    this.terms = terms;
    this.facts = facts;
    this.#readyWhen = readyWhen;
  }

  async healthOf(live: KubeObject): Promise<Health> {
    const { state, reason } = this.#byOwnTest(live) ?? (await this.#byRules(live));
    if (state === 'unknown') this.#unknown.set(identityOf(live), qualifiedName(live));
    else this.#unknown.delete(identityOf(live));
    return { state, reason: state === 'ready' ? reason : this.quoter.line(reason) };
  }

  /** The one warning of a run about the objects that its waits have passed without a verdict. */
  get warningOfUnknown(): string | undefined {
    const names = [...new Set(this.#unknown.values())].sort();
    if (names.length === 0) return undefined;
    const others = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
    const whose = this.#unknown.size === 1 ? 'its status does' : 'their status does';
    return `the wait passed over ${names.slice(0, MOST_NAMED).join(', ')}${others}, since ${whose} not tell whether all is well`;
  }

  async #byRules(live: KubeObject): Promise<Health> {
    const [usual, strict] = [healthOf(live), judgeHealth(live, true)];
    // The CRD is read only when the verdict depends on whether a Ready condition will come.
    try {
      if (usual.state !== strict.state && (await this.facts.getsReadyCondition(live))) return strict;
    } catch (error) {
      if (!isTransient(error)) throw error;
      return progressing(`its CRD cannot be read: ${error.message}`);
    }
    const isUnused = usual.state === 'progressing' && (await this.facts.awaitsFirstConsumer(live));
    return isUnused ? ready('it waits for its first consumer') : usual;
  }

  /** A test that throws fails its object and not the whole call, so that a rollback still takes place. */
  #byOwnTest(live: KubeObject): Health | undefined {
    let health: Health | undefined;
    try {
      health = asHealth(refusePromise(this.terms.health?.(live), 'health') ?? this.#readyWhen?.(live));
    } catch (error) {
      return failed(`the test of its health threw: ${messageOf(error)}`);
    }
    if (health === undefined) return undefined;
    if (live.metadata.deletionTimestamp) return progressing('it is being deleted');
    return hasStaleStatus(live) ? NOT_OBSERVED : health;
  }
}

function asHealth(verdict: Health | boolean | undefined): Health | undefined {
  if (verdict === undefined) return undefined;
  if (typeof verdict === 'boolean')
    return verdict ? ready('it passes its test') : progressing('it does not pass its test');
  if (!STATES.has(verdict.state)) throw new KeelsonError('"health" must give a Health, a boolean or undefined');
  return { state: verdict.state, reason: String(verdict.reason ?? `it is ${verdict.state}`) };
}

/** Whether the status names the generations that it is about, and the latest is not among them. */
function hasStaleStatus(live: KubeObject): boolean {
  const { generation, observedGeneration, conditions } = new Report(live);
  if (observedGeneration !== undefined) return observedGeneration < generation;
  const dated = conditions.filter((condition) => condition.observedGeneration !== undefined);
  return dated.length > 0 && dated.every(({ isStale }) => isStale);
}
