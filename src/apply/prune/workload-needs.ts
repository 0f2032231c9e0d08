import pLimit from 'p-limit';

import { isApiError, isUnknownKindError } from '../../core/errors.js';
import { valueAt } from '../../core/json/field-path.js';
import { groupKindOf, type Kind } from '../../core/kind.js';
import { controllerOf, type KubeObject, type KubeObjectInput } from '../../core/object.js';
import { podSpecPathOf } from '../../core/pod-spec.js';
import type { Selector } from '../../core/selectors/selector.js';
import { hasJobFinished } from '../../status/workload.js';
import { identityOf } from '../run/items.js';
import type { RunContext } from '../run/run.js';
import type { Candidates } from './candidates.js';
import { canBeNeeded, needsOf, podTemplatesOf } from './pod-templates.js';

/** Deletions that start this soon after one reading of a namespace's workloads share it. */
const READING_STAYS_FRESH_MS = 1000;
const READS_AT_ONCE = 16;

const POD = { apiVersion: 'v1', kind: 'Pod' };
const REPLICA_SET = { apiVersion: 'apps/v1', kind: 'ReplicaSet' };
/** These go on making Pods from their templates, so they count whoever has applied them. */
const POD_MAKERS = [
  ...['DaemonSet', 'Deployment', 'StatefulSet'].map((kind) => ({ apiVersion: 'apps/v1', kind })),
  ...['CronJob', 'Job'].map((kind) => ({ apiVersion: 'batch/v1', kind })),
];

interface Sources {
  candidates: Candidates;
  /** The run's input, as it was applied, or in a dry run would have been. */
  kept: readonly KubeObjectInput[];
  /** Whether the run has deleted the object with this uid, or in a dry run would have. */
  isDeleted: (uid: string | undefined) => boolean;
  /** Whether an object with the run's labels was never applied as a member. */
  isStranger: (object: KubeObject) => boolean;
  /** A dry run has changed nothing, so the input's templates stand for the server's. */
  isDryRun: boolean;
}

type Users = Map<string, KubeObjectInput>;

/** Tells which remaining workload needs an object, by what the server holds at the time of asking. */
export class WorkloadNeeds {
  readonly #run: Pick<RunContext, 'kube' | 'signal'>;
  readonly #sources: Sources;
  // The caller already holds a slot of the run's concurrency limit, so using that limit here could deadlock.
  readonly #limit = pLimit(READS_AT_ONCE);
  readonly #readings = new Map<string | undefined, { startedAt: number; users: Promise<Users> }>();

  constructor(run: Pick<RunContext, 'kube' | 'signal'>, sources: Sources) {
    this.#run = run;
    this.#sources = sources;
  }

  async userOf(object: KubeObject): Promise<KubeObjectInput | undefined> {
    if (!canBeNeeded(object)) return undefined;
    const { name, namespace } = object.metadata;
    let reading = this.#readings.get(namespace);
    if (reading === undefined || performance.now() - reading.startedAt > READING_STAYS_FRESH_MS) {
      reading = { startedAt: performance.now(), users: this.#usersIn(namespace) };
      this.#readings.set(namespace, reading);
    }
    return (await reading.users).get(`${object.kind}/${name}`);
  }

  async #usersIn(namespace: string | undefined): Promise<Users> {
    const { candidates, kept, isDryRun } = this.#sources;
    const isWorkloadHere = (object: KubeObjectInput): boolean =>
      object.metadata.namespace === namespace && podTemplatesOf(object).size > 0;
    const known = lastCopiesOf(
      [...candidates.found.filter((each) => this.#protectsItsNeeds(each)), ...kept].filter(isWorkloadHere),
    );
    const [makers, members] = await Promise.all([
      this.#listAll(POD_MAKERS, namespace),
      isDryRun ? known : this.#readAgain(known, namespace),
    ]);
    const workloads = lastCopiesOf([...makers.filter((maker) => this.#makesPods(maker)), ...members]);
    const all = [...(await this.#heldBackBy(workloads, namespace)), ...workloads];
    return new Map(all.flatMap((workload) => [...needsOf(workload)].map((name) => [name, workload])));
  }

  /** Lists again, to find workloads created since the candidates were listed. A forbidden one counts as it was last seen. */
  async #readAgain(known: readonly KubeObjectInput[], namespace: string | undefined): Promise<KubeObjectInput[]> {
    const { kube, signal } = this.#run;
    const { candidates } = this.#sources;
    const samples: Kind<unknown, unknown>[] = [...candidates.kinds.filter((kind) => podSpecPathOf(kind)), ...known];
    const kinds = new Map(samples.map((kind) => [groupKindOf(kind), kind]));
    const listed = await this.#listAll([...kinds.values()], namespace, candidates.labelSelector);
    const identities = new Set(listed.map(identityOf));
    const others = await this.#limit.map(
      known.filter((workload) => !identities.has(identityOf(workload))),
      (workload) => kube.find<KubeObject>(workload, { signal }).catch(ifForbiddenOrUnknown(workload as KubeObject)),
    );
    return [...listed, ...others]
      .filter((workload) => workload !== undefined)
      .filter((each) => this.#protectsItsNeeds(each));
  }

  /** A paused Deployment, and a StatefulSet with a partition, go on making Pods of an older revision. */
  async #heldBackBy(workloads: readonly KubeObjectInput[], namespace: string | undefined): Promise<KubeObject[]> {
    const childKinds = new Map<string | undefined, Kind>();
    for (const workload of workloads) {
      const partition = Number(valueAt(workload, ['spec', 'updateStrategy', 'rollingUpdate', 'partition']));
      if (workload.kind === 'StatefulSet' && partition > 0) childKinds.set(workload.metadata.uid, POD);
      if (workload.kind === 'Deployment' && valueAt(workload, ['spec', 'paused']) === true)
        childKinds.set(workload.metadata.uid, REPLICA_SET);
    }
    const children = await this.#listAll([...new Set(childKinds.values())], namespace);
    return children.filter(
      (child) => childKinds.has(controllerOf(child)?.uid ?? '') && valueAt(child, ['spec', 'replicas']) !== 0,
    );
  }

  async #listAll(
    kinds: readonly Kind<unknown, unknown>[],
    namespace: string | undefined,
    labelSelector?: Selector,
  ): Promise<KubeObject[]> {
    const { kube, signal } = this.#run;
    const pages = await this.#limit.map(kinds, ({ apiVersion, kind }) =>
      kube.list({ apiVersion, kind }, { namespace, labelSelector, signal }).catch(ifForbiddenOrUnknown({ items: [] })),
    );
    return pages.flatMap(({ items }) => items);
  }

  /**
   * Whether a workload with the run's labels protects the objects that its Pods need. One that the run has deleted does
   * not. Nor does one that has only inherited the labels from its controller: a Deployment's old ReplicaSets would
   * otherwise protect every ConfigMap that the Deployment ever used.
   */
  #protectsItsNeeds(workload: KubeObject): boolean {
    const { isDeleted, isStranger } = this.#sources;
    return !isDeleted(workload.metadata.uid) && (controllerOf(workload) === undefined || !isStranger(workload));
  }

  #makesPods(maker: KubeObject): boolean {
    const { isDeleted } = this.#sources;
    const { uid, deletionTimestamp } = maker.metadata;
    return (
      !hasJobFinished(maker) && deletionTimestamp === undefined && ![uid, controllerOf(maker)?.uid].some(isDeleted)
    );
  }
}

function lastCopiesOf(objects: readonly KubeObjectInput[]): KubeObjectInput[] {
  return [...new Map(objects.map((object) => [identityOf(object), object])).values()];
}

/** Gives `fallback` for a read that is forbidden, or of a kind that the server lacks, as a bare control plane may. */
function ifForbiddenOrUnknown<Fallback>(fallback: Fallback): (error: unknown) => Fallback {
  return (error) => {
    if (!isApiError(error, 'Forbidden') && !isUnknownKindError(error)) throw error;
    return fallback;
  };
}
