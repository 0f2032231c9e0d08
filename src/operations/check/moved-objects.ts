import { isRecreated } from '../../check/delivery.js';
import type { Finding } from '../../check/finding.js';
import { objectKeyOf, partitionInput } from '../../check/input.js';
import { AMBIGUOUS_OLDER_SELF } from '../../check/pairing.js';
import { Subject } from '../../check/subject.js';
import { NEWEST_MINOR } from '../../check/versions/generated/history.js';
import { addToGroup, jsonEqual } from '../../core/json/data.js';
import type { Given } from '../../core/manifest-input.js';
import type { KubeObjectInput, Manifests } from '../../core/object.js';
import type { Part } from './targets.js';

/** Follows objects from one kustomization to another, as when an overlay is renamed, or a new one includes it. */
export class MovedObjects {
  readonly #namespace: string | undefined;
  /** By key, the older objects that their kustomization no longer holds. */
  readonly #departed = new Map<string, Given[]>();
  /** The keys of the objects that are new to each part. */
  readonly #arrived = new Map<Part, Set<string>>();
  readonly #arrivalCounts = new Map<string, number>();

  constructor(namespace: string | undefined) {
    this.#namespace = namespace;
  }

  /** `objects` are what the part holds today. */
  note(part: Part, objects: readonly KubeObjectInput[], older: Manifests | undefined): void {
    const keys = new Set(objects.map((object) => this.#keyOf(object)));
    const arrived = new Set(keys);
    for (const given of partitionInput(older ?? []).given) {
      const key = this.#keyOf(given.object);
      arrived.delete(key);
      if (!keys.has(key)) addToGroup(this.#departed, key, given);
    }
    this.#arrived.set(part, arrived);
    for (const key of arrived) this.#arrivalCounts.set(key, (this.#arrivalCounts.get(key) ?? 0) + 1);
  }

  /** Whether any object is new to its part. */
  get hasArrivals(): boolean {
    return this.#arrivalCounts.size > 0;
  }

  /** The parts that have gained an object which another has lost. */
  get destinations(): Part[] {
    return [...this.#arrived]
      .filter(([, keys]) => [...keys].some((key) => this.#departed.has(key)))
      .map(([part]) => part);
  }

  /** The older selves that other parts held. Overlays for several clusters may each have one, and then nothing tells which. */
  olderSelvesFor(
    part: Part,
    manifests: Manifests,
    isSelected: (object: KubeObjectInput) => boolean,
  ): { older: Given[]; findings: Finding[] } {
    const older: Given[] = [];
    const findings: Finding[] = [];
    for (const { object, source } of partitionInput(manifests).given) {
      const key = this.#keyOf(object);
      const candidates = this.#arrived.get(part)?.has(key) ? (this.#departed.get(key) ?? []) : [];
      const [first] = candidates;
      if (first === undefined || isRecreated(object)) continue;
      const isClear =
        this.#arrivalCounts.get(key)! <= candidates.length &&
        candidates.every((each) => jsonEqual(each.object, first.object));
      const self = candidates.find((each) => jsonEqual(each.object, object)) ?? (isClear ? first : undefined);
      if (self !== undefined) {
        older.push(self);
      } else if (isSelected(object)) {
        const subject = new Subject(object, source, NEWEST_MINOR);
        subject.report('no-older-version', [], AMBIGUOUS_OLDER_SELF);
        findings.push(...subject.findings);
      }
    }
    return { older, findings };
  }

  #keyOf(object: KubeObjectInput): string {
    return objectKeyOf(object, this.#namespace);
  }
}
