// The CRDs that a run of `check` knows, and what each says about its kind.
import { isJsonObject } from '../../core/json/data.js';
import { groupKindOf, type Kind, parseGroupKind, splitApiVersion } from '../../core/kind.js';
import type { KubeObjectInput } from '../../core/object.js';
import { didYouMean } from '../../core/suggest.js';
import { type CrdSpec, crdSpecOf, isCrd } from '../../schema/crd.js';

/** `spec` is the decoded spec of a CRD that the server accepts. For a CRD that the server refuses, `problem` says why. */
export type Definition = { spec: CrdSpec } | { problem: string };

export class CrdCatalog {
  readonly #crds = new Map<string, KubeObjectInput>();
  readonly #definitions = new Map<KubeObjectInput, Promise<Definition>>();
  readonly #judge: (crd: KubeObjectInput) => Promise<Definition>;

  /** Of two CRDs for one kind, the later wins. A CRD is judged once, and only if an object needs it. */
  constructor(objects: readonly KubeObjectInput[], judge: (crd: KubeObjectInput) => Promise<Definition>) {
    this.#judge = judge;
    for (const crd of objects.filter(isCrd)) {
      const { group, names } = crdSpecOf(crd);
      if (typeof group === 'string' && isJsonObject(names) && typeof names.kind === 'string')
        this.#crds.set(`${names.kind}.${group}`, crd);
    }
  }

  definitionOf(kind: Kind<unknown, unknown>): Promise<Definition> | undefined {
    // A CRD for the kind CustomResourceDefinition would otherwise wait for its own judgement.
    const crd = isCrd(kind) ? undefined : this.#crds.get(groupKindOf(kind));
    if (crd !== undefined && !this.#definitions.has(crd)) this.#definitions.set(crd, this.#judge(crd));
    return crd && this.#definitions.get(crd);
  }

  /** For a kind that no CRD defines, the end of a message that names the one that was probably meant, or `''`. */
  suggestFor(kind: Kind<unknown, unknown>): string {
    return suggestGroupKind(kind, [...this.#crds.keys()]);
  }
}

/** `didYouMean` for a kind's name within its group, or else for its group among those that have the kind. */
export function suggestGroupKind({ apiVersion, kind }: Kind<unknown, unknown>, groupKinds: readonly string[]): string {
  const { group } = splitApiVersion(apiVersion);
  const known = groupKinds.map(parseGroupKind);
  const kinds = known.filter((each) => each.group === group).map((each) => each.kind);
  const groups = known.filter((each) => each.kind === kind).map((each) => each.group);
  return didYouMean(kind, kinds) || didYouMean(group, groups);
}
