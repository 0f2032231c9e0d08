import pLimit from 'p-limit';

import { isApiError } from '../core/errors.js';
import { groupKindOf, type Kind } from '../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { podSpecPathOf } from '../core/pod-spec.js';
import { identityOf } from './items.js';
import { configurationOf, podTemplatesOf } from './pod-templates.js';
import type { Survey } from './prunable.js';
import type { RunContext } from './run.js';

/** Deletions that start this soon after one reading of a namespace's workloads share it. */
const READING_STAYS_FRESH_MS = 1000;
const READS_AT_ONCE = 16;

interface Sources {
  survey: Survey;
  /** What the run has applied, or in a dry run would have. */
  kept: readonly KubeObjectInput[];
  /** Whether a workload's needs count. Those of one that is deleted, or that a controller made, do not. */
  remains: (workload: KubeObject) => boolean;
  /** A dry run has changed nothing, so the server's templates are not the ones to judge by. */
  isDryRun: boolean;
}

type Users = Map<string, KubeObjectInput>;

/** Tells which remaining workload needs a ConfigMap or a Secret, by what the server holds at the time of asking. */
export class ConfigurationUsers {
  readonly #run: Pick<RunContext, 'kube' | 'signal'>;
  readonly #sources: Sources;
  // The caller holds one of the run's places already, and would wait for itself.
  readonly #limit = pLimit(READS_AT_ONCE);
  readonly #readings = new Map<string | undefined, { startedAt: number; users: Promise<Users> }>();

  constructor(run: Pick<RunContext, 'kube' | 'signal'>, sources: Sources) {
    this.#run = run;
    this.#sources = sources;
  }

  async userOf({ apiVersion, kind, metadata: { name, namespace } }: KubeObject): Promise<KubeObjectInput | undefined> {
    if (apiVersion !== 'v1' || (kind !== 'ConfigMap' && kind !== 'Secret')) return undefined;
    let reading = this.#readings.get(namespace);
    if (reading === undefined || performance.now() - reading.startedAt > READING_STAYS_FRESH_MS) {
      reading = { startedAt: performance.now(), users: this.#usersIn(namespace) };
      this.#readings.set(namespace, reading);
    }
    return (await reading.users).get(`${kind}/${name}`);
  }

  async #usersIn(namespace: string | undefined): Promise<Users> {
    const { survey, kept, remains, isDryRun } = this.#sources;
    const isWorkloadHere = (object: KubeObjectInput): boolean =>
      object.metadata.namespace === namespace && podTemplatesOf(object).size > 0;
    const known = [...survey.found.filter(remains), ...kept].filter(isWorkloadHere);
    const lastCopies = [...new Map(known.map((workload) => [identityOf(workload), workload])).values()];
    const workloads = isDryRun ? lastCopies : await this.#readAgain(lastCopies, namespace);
    return new Map(workloads.flatMap((workload) => [...configurationOf(workload)].map((name) => [name, workload])));
  }

  /** Lists find workloads that have come since the survey. One that may not be read counts as it was last seen. */
  async #readAgain(known: readonly KubeObjectInput[], namespace: string | undefined): Promise<KubeObjectInput[]> {
    const { kube, signal } = this.#run;
    const { survey, remains } = this.#sources;
    const { labelSelector } = survey;
    const candidates: Kind<unknown, unknown>[] = [...survey.kinds.filter((kind) => podSpecPathOf(kind)), ...known];
    const kinds = new Map(candidates.map((kind) => [groupKindOf(kind), kind]));
    const pages = await this.#limit.map(kinds.values(), ({ apiVersion, kind }) =>
      kube.list({ apiVersion, kind }, { namespace, labelSelector, signal }).catch(ifForbidden({ items: [] })),
    );
    const listed = pages.flatMap(({ items }) => items);
    const identities = new Set(listed.map(identityOf));
    const others = await this.#limit.map(
      known.filter((workload) => !identities.has(identityOf(workload))),
      (workload) => kube.find<KubeObject>(workload, { signal }).catch(ifForbidden(workload as KubeObject)),
    );
    return [...listed, ...others].filter((workload) => workload !== undefined).filter(remains);
  }
}

function ifForbidden<Fallback>(fallback: Fallback): (error: unknown) => Fallback {
  return (error) => {
    if (!isApiError(error, 'Forbidden')) throw error;
    return fallback;
  };
}
