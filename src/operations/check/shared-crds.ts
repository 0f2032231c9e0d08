import { check } from '../../check/check.js';
import { addToGroup, jsonEqual } from '../../core/json/data.js';
import { valueAt } from '../../core/json/field-path.js';
import { groupKindOf } from '../../core/kind.js';
import type { KubeObjectInput } from '../../core/object.js';
import { crdSpecOf, definedGroupKindOf, isCrd } from '../../schema/crd.js';

/** The CRDs of a repository's kustomizations. One usually installs an operator, and others hold that operator's objects. */
export class SharedCrds {
  readonly #variants = new Map<string, KubeObjectInput[]>();

  add(objects: readonly KubeObjectInput[]): void {
    for (const crd of objects.filter(isCrd)) {
      const groupKind = definedGroupKindOf(crd);
      const isKnown = this.#variants
        .get(groupKind)
        ?.some((other) => jsonEqual(valueAt(other, ['spec']), valueAt(crd, ['spec'])));
      if (isKnown !== true && crdSpecOf(crd).versions !== undefined) addToGroup(this.#variants, groupKind, crd);
    }
  }

  /**
   * The CRD for the objects of one kind. Staging may run a newer operator than production, and nothing says which cluster
   * these objects go to. So of several CRDs, the one that judges the most of them and finds the fewest errors is taken.
   */
  async bestFor(
    groupKind: string,
    objects: readonly KubeObjectInput[],
    kubeVersion: string | undefined,
  ): Promise<KubeObjectInput | undefined> {
    const variants = this.#variants.get(groupKind) ?? [];
    if (variants.length <= 1) return variants[0];
    const ofKind = objects.filter((object) => groupKindOf(object) === groupKind);
    const ranked = [];
    for (const crd of variants) {
      const findings = await check(ofKind, { schemas: [crd], kubeVersion });
      const unjudged = findings.filter(({ rule }) => rule === 'no-schema' || rule === 'removed-api').length;
      ranked.push({ crd, unjudged, errors: findings.filter(({ severity }) => severity === 'error').length });
    }
    return ranked.sort((a, b) => a.unjudged - b.unjudged || a.errors - b.errors)[0]!.crd;
  }
}
