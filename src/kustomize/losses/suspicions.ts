// The losses that keelson keeps as kustomize has them, and warns of. A later layer may mend a loss, or delete its
// object, so a step only notes a suspicion. `report.ts` judges each suspicion once, against the build's output.
import { addToGroup } from '../../core/json/data.js';
import type { Place, YamlNode } from '../../yaml/nodes.js';
import type { Resource } from '../resource/resource.js';

/** A loss that is real in the output. Its warning reads `PLACE: LOST, as in kustomize; MEND`. */
export interface Loss {
  /** Tells this loss from others at the same place. One line that causes it in many objects gives one warning. */
  topic: string;
  /** What the author would edit. */
  place: Place;
  lost: string;
  /** A change to the input that also works in kustomize. */
  mend: string;
}

/** Gives a scalar's text for a message. It masks a Secret's value, and any copy of one. */
export type Show = (node: YamlNode | undefined) => string;

export interface Suspicion {
  /** Gives the losses that remain in `node`, which is the suspected node as the output has it. */
  confirm(node: YamlNode, show: Show): Iterable<Loss>;
}

/**
 * The suspicions about one object. A node is known by its place, since a JSON patch or a function replaces the object's
 * nodes with copies that keep their places. A suspicion lapses if its node is not in the output.
 */
export class ObjectSuspicions {
  /** The suspicions about the whole object, whichever nodes it has by then. */
  readonly #ofObject: Suspicion[] = [];
  readonly #bySource = new Map<Place['source'], Map<string, Suspicion[]>>();

  add(node: YamlNode | 'object', suspicion: Suspicion): void {
    if (node === 'object') return void this.#ofObject.push(suspicion);
    const byKey = this.#bySource.get(node.source) ?? new Map<string, Suspicion[]>();
    this.#bySource.set(node.source, byKey);
    addToGroup(byKey, keyOf(node), suspicion);
  }

  /** The suspicion of one class about a node, which a later step updates. */
  find<Found extends Suspicion>(node: YamlNode | 'object', type: new (...args: never[]) => Found): Found | undefined {
    return this.#about(node)?.find((each): each is Found => each instanceof type);
  }

  /** Drops the suspicions about a node whose content the author has since written out in full. */
  forget(node: YamlNode): void {
    this.#bySource.get(node.source)?.delete(keyOf(node));
  }

  confirm(root: YamlNode, show: Show): Loss[] {
    const losses = this.#ofObject.flatMap((each) => [...each.confirm(root, show)]);
    const visit = (node: YamlNode): void => {
      for (const each of this.#about(node) ?? []) for (const loss of each.confirm(node, show)) losses.push(loss);
      if (node.type !== 'scalar') (node.type === 'sequence' ? node.items : node.entries).forEach(visit);
    };
    if (this.#bySource.size > 0) visit(root);
    return losses;
  }

  #about(node: YamlNode | 'object'): Suspicion[] | undefined {
    return node === 'object' ? this.#ofObject : this.#bySource.get(node.source)?.get(keyOf(node));
  }
}

/** A list's item starts where its first field does, so an offset alone does not identify a node. */
function keyOf({ type, offset }: YamlNode): string {
  return `${type} ${offset}`;
}

/** What the steps of one build have noted for `report.ts`. */
export class Suspicions {
  readonly byObject: Map<Resource, ObjectSuspicions> = new Map();
  /** The texts, other than its own, that each object has taken whole mappings from. They may hold directives. */
  readonly donors: Map<Resource, Place['source'][]> = new Map();
  /** The texts that were read as strategic merge patches. */
  readonly mergePatches: Set<Place['source']> = new Set();
  /** The name that each generated object was made with. */
  readonly generatedNames: Map<Resource, string> = new Map();

  about(resource: Resource): ObjectSuspicions {
    const suspicions = this.byObject.get(resource) ?? new ObjectSuspicions();
    this.byObject.set(resource, suspicions);
    return suspicions;
  }

  /** Notes that a patch or a replacement has put nodes from `donor` into an object. */
  noteDonor(resource: Resource, donor: Place): void {
    addToGroup(this.donors, resource, donor.source);
  }
}
