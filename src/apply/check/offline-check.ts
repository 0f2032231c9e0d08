// Runs `check` on the objects of an apply, with what the cluster can tell it.
import { check, type CheckOptions } from '../../check/check.js';
import type { Finding, RuleName } from '../../check/finding.js';
import { identityOf } from '../../check/input.js';
import { addToGroup } from '../../core/json/data.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { withLocation } from '../../core/source.js';
import { isCrd } from '../../schema/crd.js';
import type { ApplyOptions } from '../options.js';
import { describeProblem } from '../outcome.js';
import type { Item } from '../run/items.js';
import type { RunContext } from '../run/run.js';
import { ClusterFacts, undefinedKindsOf } from './cluster.js';

/** An object of the input, with what the cluster holds of it, and what the apply would make of the two. */
export interface Candidate {
  item: Item;
  live: KubeObject | undefined;
  merged?: KubeObjectInput | undefined;
}

export class OfflineCheck {
  readonly #facts: ClusterFacts;
  readonly #options: CheckOptions;

  /** `items` is the whole input, whose CRDs win over the cluster's. The cluster is asked for those of `judged` only. */
  static async open(
    { kube, signal }: RunContext,
    { items, judged }: Record<'items' | 'judged', readonly Item[]>,
    { fieldValidation = 'Strict', recreate }: ApplyOptions,
  ): Promise<OfflineCheck> {
    const facts = await ClusterFacts.read(kube, signal);
    const crds = items.map(({ target }) => target).filter(isCrd);
    const served = await facts.crdsOf(undefinedKindsOf([...crds, ...judged.map(({ target }) => target)]));
    const ignore: RuleName[] = [];
    if (fieldValidation !== 'Strict') ignore.push('unknown-field');
    if (recreate === true) ignore.push('immutable');
    return new OfflineCheck(facts, { schemas: [...served, ...crds], kubeVersion: facts.kubeVersion, ignore });
  }

  private constructor(facts: ClusterFacts, options: CheckOptions) {
    this.#facts = facts;
    this.#options = options;
  }

  /** Judges each manifest as written. The key `undefined` has the findings that are about no one object. */
  findingsOf(candidates: readonly Candidate[]): Promise<Map<Item | undefined, Finding[]>> {
    return this.#check(candidates, ({ item }) => item.target);
  }

  /**
   * Drops the errors that the merged object does not have. A manifest may leave out what the live object holds, and then
   * only seems incomplete. The manifest's own findings are the ones kept, since their paths lead to its lines.
   */
  async dropMended(findings: Map<Item | undefined, Finding[]>, candidates: readonly Candidate[]): Promise<void> {
    const merges = candidates.filter(({ merged }) => merged !== undefined);
    const ofMerged = await this.#check(merges, ({ merged }) => merged!);
    for (const { item } of merges) {
      const remaining = new Set(ofMerged.get(item)?.map(faultOf));
      const isLeft = (finding: Finding): boolean => finding.severity !== 'error' || remaining.has(faultOf(finding));
      findings.set(item, findings.get(item)?.filter(isLeft) ?? []);
    }
  }

  async #check(
    candidates: readonly Candidate[],
    objectOf: (candidate: Candidate) => KubeObjectInput,
  ): Promise<Map<Item | undefined, Finding[]>> {
    const input = { objects: candidates.map(objectOf), sources: candidates.map(({ item }) => item.source!) };
    const against = candidates.flatMap(({ live }) => live ?? []);
    const items = new Map(candidates.map(({ item }) => [identityOf(item.target), item]));
    const byItem = new Map<Item | undefined, Finding[]>();
    for (const finding of await this.#facts.reconsider(await check(input, { ...this.#options, against }))) {
      const { object } = finding;
      addToGroup(byItem, object && items.get(identityOf({ ...object, metadata: object })), finding);
    }
    return byItem;
  }
}

/** A merge may move a list's items, so indexes are left out. */
function faultOf({ rule, path }: Finding): string {
  return `${rule} ${path.replace(/\[\d+\]/g, '[]')}`;
}

export function problemOf({ path, message }: Finding): string {
  return path === '' ? message : `${path}: ${message}`;
}

/** A finding as a line for `onWarning`. */
export function warningOf(finding: Finding, item: Item | undefined): string {
  const { source } = finding;
  if (item !== undefined) return describeProblem({ object: item.object, source }, problemOf(finding));
  return withLocation(problemOf(finding), { file: source?.file, line: source?.line });
}
