import { jsonEqual } from '../../core/json/data.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { LAST_APPLIED } from '../client-side/last-applied.js';
import { retryingConflicts } from '../conflicts.js';
import { isDefinition } from '../crds.js';
import { managersOf } from '../managed-fields.js';
import type { Outcome } from '../outcome.js';
import { type Removal, type RemovalAction, Remover } from '../run/deleter.js';
import { type Item, liveItem } from '../run/items.js';
import type { Run } from '../run/run.js';
import { inReverseStages } from '../run/stages.js';
import { contentsOf, dependentsAtRisk, enclosesAnyOf, hasContents } from './collateral.js';
import {
  appliedSetLabel,
  controllerOf,
  isVolume,
  keepAnnotationOf,
  type Pruner,
  standingOf,
  wasApplied,
  whyProtected,
} from './ownership.js';
import type { Survey } from './survey.js';
import { WorkloadNeeds } from './workload-needs.js';

interface Plan<Action> {
  survey: Survey;
  pruner: Pruner;
  /** The run's input. What its workloads need stays, and so do its Namespaces, definitions and owners. */
  kept: readonly KubeObjectInput[];
  removal: Removal<Action>;
  /** Awaited just before each deletion, which is not sent if it gives `false`. */
  mayDelete?: ((object: KubeObject) => Promise<boolean>) | undefined;
}

/** Deletes objects that were found by their labels, each only while there is proof that it is the run's to delete. */
export class Sweep<Action extends RemovalAction> {
  readonly #run: Run<Action>;
  readonly #plan: Plan<Action>;
  readonly #needs: WorkloadNeeds;
  readonly #removed = new Set<string | undefined>();
  readonly #spared: KubeObject[] = [];
  /** Objects that changed hands after they were listed, or that could not be deleted. */
  readonly #survivors: KubeObject[] = [];
  readonly remover: Remover<Action>;

  constructor(run: Run<Action>, plan: Plan<Action>) {
    const { survey, kept, pruner, removal } = plan;
    this.#run = run;
    this.#plan = plan;
    this.#needs = new WorkloadNeeds(run, {
      survey,
      kept,
      isRemoved: (uid) => this.#removed.has(uid),
      isStranger: (object) => standingOf(object, pruner).is === 'stranger',
      isDryRun: Boolean(removal.dryRun),
    });
    this.remover = new Remover(run, removal);
  }

  /** The members that stay, or may, and that their set must therefore go on recording. */
  get left(): KubeObjectInput[] {
    return [...this.#spared, ...this.#plan.survey.unseen];
  }

  /** Workloads go before what they need, and Namespaces and definitions last, so each is judged by what has stayed. */
  async delete(unwanted: readonly KubeObject[]): Promise<void> {
    let enclosesNeeded: ((object: KubeObject) => boolean) | undefined;
    const deleteMember = async ({ target }: Item): Promise<Outcome<Action> | undefined> => {
      const object = target as KubeObject;
      try {
        if (!hasContents(object)) return await this.#deleteUnchanged(object);
        enclosesNeeded ??= enclosesAnyOf([...this.#plan.kept, ...this.left, ...this.#survivors]);
        const reason = enclosesNeeded(object) ? 'objects that stay would go with it' : await this.#lookInside(object);
        return reason === undefined ? await this.#deleteUnchanged(object) : this.#spare(object, reason);
      } catch (error) {
        this.#survivors.push(object);
        throw error;
      }
    };
    const step = this.#plan.removal.action === 'pruned' ? 'prune' : undefined;
    await this.#run.each(inReverseStages(this.#doomedAmong(unwanted).map(liveItem)), deleteMember, step);
  }

  /** Spares what is not proven ours, and each owner that the garbage collector would follow with something needed. */
  #doomedAmong(unwanted: readonly KubeObject[]): KubeObject[] {
    const { kept, pruner, removal } = this.#plan;
    const judged = unwanted.map((object) => ({ object, standing: standingOf(object, pruner) }));
    const members = judged.filter(({ standing }) => standing.is === 'member').map(({ object }) => object);
    const spared = judged.filter(({ standing }) => standing.is === 'spared').map(({ object }) => object);
    const cascades = removal.propagationPolicy !== 'Orphan';
    const dependents = dependentsAtRisk(members, cascades ? [...kept, ...spared.filter(keepAnnotationOf)] : []);
    const doomed = new Map<string | undefined, KubeObject>(members.map((object) => [object.metadata.uid, object]));
    for (const uid of dependents.keys()) doomed.delete(uid);

    for (const { object, standing } of judged) {
      const dependent = dependents.get(object.metadata.uid);
      if (dependent !== undefined) this.#spare(object, `it owns ${qualifiedName(dependent)}, which would go with it`);
      if (standing.is !== 'spared') continue;
      const goesAnyway = cascades && doomed.has(controllerOf(object)?.uid);
      this.#spare(object, `${standing.reason}${goesAnyway ? ', with which the garbage collector will take it' : ''}`);
    }
    return [...doomed.values()];
  }

  /** Says why a Namespace or a definition must stay for what it holds. If it need not, it warns of what will be lost. */
  async #lookInside(object: KubeObject): Promise<string | undefined> {
    const { set } = this.#plan.pruner;
    const contents = (await contentsOf(this.#run, object)).filter(({ metadata }) => !this.#removed.has(metadata.uid));
    for (const held of contents.filter((each) => set?.isParent(each) !== true)) {
      const reason = whyProtected(held, set);
      if (reason !== undefined) return `it holds ${qualifiedName(held)}, which ${reason}`;
    }
    const lost = contents.find((held) => isDefinition(object) || isVolume(held) || wasApplied(held));
    if (lost !== undefined)
      this.#run.warn(liveItem(object), `other objects go with it, such as ${qualifiedName(lost)}`);
    return undefined;
  }

  #isMember(object: KubeObject): boolean {
    const standing = standingOf(object, this.#plan.pruner);
    if (standing.is === 'spared') this.#spare(object, standing.reason);
    return standing.is === 'member';
  }

  #spare(object: KubeObject, reason: string): undefined {
    this.#spared.push(object);
    this.#run.warn(liveItem(object), `it is not ${this.#plan.removal.action}, since ${reason}`);
  }

  /** The deletion names the version that was judged, so the server refuses it if the object has changed since. */
  #deleteUnchanged(listed: KubeObject): Promise<Outcome<Action> | undefined> {
    let judged: KubeObject | undefined = listed;
    return retryingConflicts(
      async () => {
        if (judged === undefined) return undefined;
        const user = await this.#needs.userOf(judged);
        if (user !== undefined) return this.#spare(judged, `${qualifiedName(user)} uses it`);
        if ((await this.#plan.mayDelete?.(judged)) === false) return undefined;
        const outcome = await this.remover.remove(liveItem(judged), judged.metadata.resourceVersion);
        this.#removed.add(judged.metadata.uid);
        return outcome;
      },
      async () => (judged = await this.#judgeAgain(listed)),
    );
  }

  /** Gives the object as it is now, if it may still be deleted. It lists, since pruning needs no right to get. */
  async #judgeAgain(listed: KubeObject): Promise<KubeObject | undefined> {
    const { apiVersion, kind, metadata } = listed;
    const { items } = await this.#run.kube.list(
      { apiVersion, kind },
      {
        namespace: metadata.namespace,
        fieldSelector: `metadata.name=${metadata.name.replace(/[\\,=]/g, '\\$&')}`,
        labelSelector: this.#plan.survey.labelSelector,
        signal: this.#run.signal,
      },
    );
    const current = items.find((object) => object.metadata.uid === metadata.uid);
    if (current === undefined || !this.#isMember(current)) return void this.#survivors.push(listed);
    return jsonEqual(appliesTo(listed), appliesTo(current)) ? current : this.#spare(current, 'it was applied again');
  }
}

/** What changes when a client applies an object, and not when a controller updates it. */
function appliesTo(object: KubeObject): string[] {
  const appliers = managersOf(object).filter(appliedSetLabel);
  return [object.metadata.annotations?.[LAST_APPLIED] ?? '', ...appliers.map((entry) => JSON.stringify(entry))];
}
