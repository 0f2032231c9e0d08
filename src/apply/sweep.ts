import { jsonEqual } from '../core/data.js';
import { groupKindOf, qualifiedName } from '../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { ConfigurationUsers } from './configuration-users.js';
import { retryingConflicts } from './conflicts.js';
import { definedGroupKindOf, isDefinition, objectsDefinedBy } from './definitions.js';
import { isNamespace, type Item, liveItem } from './items.js';
import { LAST_APPLIED } from './last-applied.js';
import { managersOf } from './managed-fields.js';
import type { Outcome } from './outcome.js';
import { appliedSetLabel, type Claim, controllerOf, standingOf } from './ownership.js';
import type { Survey } from './prunable.js';
import { type Removal, type RemovalAction, Remover } from './remove.js';
import type { Run } from './run.js';
import { inReverseStages } from './stages.js';

interface Plan<Action> {
  survey: Survey;
  claim: Claim;
  /** What the run has applied. The ConfigMaps and Secrets that its workloads name stay. */
  kept: readonly KubeObjectInput[];
  /** What else must not lose its Namespace or its definition. */
  sheltered: readonly KubeObjectInput[];
  removal: Removal<Action>;
  /** Awaited just before each deletion, which is not sent if it gives `false`. */
  mayDelete?: ((object: KubeObject) => Promise<boolean>) | undefined;
}

/** Deletes objects that were found by their labels, each only while there is proof that it is the run's to delete. */
export class Sweep<Action extends RemovalAction> {
  readonly #run: Run<Action>;
  readonly #plan: Plan<Action>;
  readonly #users: ConfigurationUsers;
  readonly #removed = new Set<string | undefined>();
  readonly #spared: KubeObject[] = [];
  /** Objects that changed hands after they were listed. */
  readonly #ceded: KubeObject[] = [];
  readonly remover: Remover<Action>;

  constructor(run: Run<Action>, plan: Plan<Action>) {
    const { survey, kept, claim, removal } = plan;
    const remains = (workload: KubeObject): boolean =>
      !this.#removed.has(workload.metadata.uid) &&
      (controllerOf(workload) === undefined || standingOf(workload, claim).is !== 'stranger');
    this.#run = run;
    this.#plan = plan;
    this.#users = new ConfigurationUsers(run, { survey, kept, remains, isDryRun: Boolean(removal.dryRun) });
    this.remover = new Remover(run, removal);
  }

  /** The members that stay, or may, and that their set must therefore go on recording. */
  get left(): KubeObjectInput[] {
    return [...this.#spared, ...this.#plan.survey.unseen];
  }

  /** Workloads go before their configuration and holders last, so that each is judged by what has really stayed. */
  async delete(unwanted: readonly KubeObject[]): Promise<void> {
    const members = unwanted.filter((object) => this.#isMember(object));
    let isHolder: ((object: KubeObject) => boolean) | undefined;
    const deleteMember = async ({ target }: Item): Promise<Outcome<Action> | undefined> => {
      const object = target as KubeObject;
      if (isNamespace(object) || isDefinition(object)) {
        isHolder ??= holderTest([...this.#plan.kept, ...this.#plan.sheltered, ...this.left, ...this.#ceded]);
        if (isHolder(object)) return this.#spare(object, 'objects that stay would go with it');
      }
      if (isDefinition(object)) await this.#warnOfForeignObjects(object);
      return this.#deleteUnchanged(object);
    };
    const step = this.#plan.removal.action === 'pruned' ? 'prune' : undefined;
    await this.#run.each(inReverseStages(members.map(liveItem)), deleteMember, step);
  }

  #isMember(object: KubeObject): boolean {
    const standing = standingOf(object, this.#plan.claim);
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
        const user = await this.#users.userOf(judged);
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
    if (current === undefined || !this.#isMember(current)) return void this.#ceded.push(listed);
    return jsonEqual(appliesTo(listed), appliesTo(current)) ? current : this.#spare(current, 'it was applied again');
  }

  async #warnOfForeignObjects(definition: KubeObject): Promise<void> {
    const objects = await objectsDefinedBy(this.#run.kube, definition, this.#run.signal);
    const foreign = objects?.filter(({ metadata }) => !this.#removed.has(metadata.uid) && !metadata.deletionTimestamp);
    const [first] = foreign ?? [];
    if (first === undefined) return;
    this.#run.warn(liveItem(definition), `objects that are not members go with it, such as ${qualifiedName(first)}`);
  }
}

/** Makes the test of whether deleting an object would take some of `kept` with it, as a Namespace or a definition does. */
export function holderTest(kept: readonly KubeObjectInput[]): (object: KubeObject) => boolean {
  const namespaces = new Set(kept.map(({ metadata }) => metadata.namespace));
  const kinds = new Set(kept.map(groupKindOf));
  return (object) =>
    isNamespace(object)
      ? namespaces.has(object.metadata.name)
      : isDefinition(object) && kinds.has(definedGroupKindOf(object));
}

/** What changes when a client applies an object, and not when a controller updates it. */
function appliesTo(object: KubeObject): string[] {
  const appliers = managersOf(object).filter(appliedSetLabel);
  return [object.metadata.annotations?.[LAST_APPLIED] ?? '', ...appliers.map((entry) => JSON.stringify(entry))];
}
