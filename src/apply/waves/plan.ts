// Splits an input into the batches of `order: 'waves'`.
import { addToGroup } from '../../core/json/data.js';
import { groupKindOf, qualifiedName } from '../../core/kind.js';
import { definedGroupKindOf, isCrd } from '../../schema/crd.js';
import type { Item } from '../run/items.js';
import { annotationError, DEPENDS_ON, dependenciesOf, type Reference, referenceTo, waveOf } from './annotations.js';

/** Objects that are applied together, in their stages, once others are ready. */
export interface Batch {
  items: Item[];
  /** The objects of earlier batches that must be ready first. */
  awaited: Item[];
  /** What the items depend on outside the input, which must be ready first too. */
  outside: OutsideDependency[];
}

export interface OutsideDependency extends Reference {
  dependent: Item;
}

interface Vertex {
  item: Item;
  wave: number;
  /** The length of the longest chain of `depends-on` that leads here within the wave. */
  depth: number;
  dependencies: Vertex[];
  /** The object's Namespace and CRD. They may be in its own batch, whose stages put them first. */
  containers: Vertex[];
  outside: OutsideDependency[];
}

/**
 * A wave's first batch waits for the whole of the wave before. Its later batches wait only for what their objects name,
 * so a Deployment that cannot start without a held-back ConfigMap does not hold that ConfigMap back in turn.
 */
export function planWaves(items: readonly Item[]): Batch[] {
  const vertices = graphOf(items);
  // As in Argo CD, a Namespace or a CRD moves to the first wave that needs it.
  for (const { wave, containers } of vertices) for (const each of containers) each.wave = Math.min(each.wave, wave);
  setDepths(vertices);
  vertices.forEach(checkDependenciesComeFirst);

  const waves = new Map<number, Vertex[]>();
  for (const vertex of vertices.toSorted((a, b) => a.wave - b.wave)) addToGroup(waves, vertex.wave, vertex);
  return [...waves.values()].flatMap((wave, index, all) => {
    const batches = new Map<number, Vertex[]>();
    for (const vertex of wave.toSorted((a, b) => a.depth - b.depth)) addToGroup(batches, vertex.depth, vertex);
    return Array.from(batches, ([depth, batch]) => {
      const awaited = depth === 0 ? (all[index - 1] ?? []) : batch.flatMap(({ dependencies }) => dependencies);
      return {
        items: batch.map(({ item }) => item),
        awaited: [...new Set(awaited.map(({ item }) => item))],
        outside: batch.flatMap(({ outside }) => outside),
      };
    });
  });
}

function graphOf(items: readonly Item[]): Vertex[] {
  const vertices = items.map((item): Vertex => ({
    item,
    wave: waveOf(item),
    depth: 0,
    dependencies: [],
    containers: [],
    outside: [],
  }));
  const byReference = new Map<string, Vertex[]>();
  const crds = new Map<string, Vertex[]>();
  for (const vertex of vertices) {
    const { target } = vertex.item;
    addToGroup(byReference, referenceTo(target), vertex);
    if (isCrd(target)) addToGroup(crds, definedGroupKindOf(target), vertex);
  }
  for (const vertex of vertices) {
    const { item } = vertex;
    const { namespace } = item.target.metadata;
    const namespaces = namespace === undefined ? undefined : byReference.get(`/Namespace/${namespace}`);
    vertex.containers = [...(namespaces ?? []), ...(crds.get(groupKindOf(item.target)) ?? [])];
    for (const reference of dependenciesOf(item)) {
      const copies = byReference.get(reference.text);
      if (copies === undefined) vertex.outside.push({ ...reference, dependent: item });
      else vertex.dependencies.push(...copies);
    }
  }
  return vertices;
}

const predecessorsOf = ({ dependencies, containers }: Vertex): Vertex[] => [...dependencies, ...containers];

/** Visits the vertices in topological order (Kahn's algorithm), and throws if a cycle leaves some out. */
function setDepths(vertices: readonly Vertex[]): void {
  const successors = new Map<Vertex, Vertex[]>();
  const unvisited = new Map(vertices.map((vertex) => [vertex, predecessorsOf(vertex).length]));
  for (const vertex of vertices) for (const each of predecessorsOf(vertex)) addToGroup(successors, each, vertex);

  const queue = vertices.filter((vertex) => unvisited.get(vertex) === 0);
  for (const vertex of queue) {
    unvisited.delete(vertex);
    const deepest = (others: readonly Vertex[]): number =>
      others.reduce((depth, other) => (other.wave === vertex.wave ? Math.max(depth, other.depth) : depth), -1);
    vertex.depth = Math.max(deepest(vertex.dependencies) + 1, deepest(vertex.containers));
    for (const next of successors.get(vertex) ?? []) {
      unvisited.set(next, unvisited.get(next)! - 1);
      if (unvisited.get(next) === 0) queue.push(next);
    }
  }
  if (unvisited.size > 0) throwCycle(new Set(unvisited.keys()));
}

/** Each vertex that is left has a predecessor that is left, so following those from any of them leads into a cycle. */
function throwCycle(left: ReadonlySet<Vertex>): never {
  const path = new Set<Vertex>();
  let vertex: Vertex = left.values().next().value!;
  while (!path.has(vertex)) {
    path.add(vertex);
    vertex = predecessorsOf(vertex).find((each) => left.has(each))!;
  }
  const cycle = [...path].slice([...path].indexOf(vertex));
  const annotated = cycle.find(({ dependencies }) => dependencies.length > 0) ?? vertex;
  const names = [...cycle, vertex].map(({ item }) => qualifiedName(item.target));
  throw annotationError(annotated.item, DEPENDS_ON, `its dependencies form a cycle: ${names.join(' needs ')}`);
}

function checkDependenciesComeFirst({ item, wave, dependencies }: Vertex): void {
  const later = dependencies.find((dependency) => dependency.wave > wave);
  if (later === undefined) return;
  const problem = `it is in wave ${wave}, and depends on ${qualifiedName(later.item.target)}, which is in wave ${later.wave}`;
  throw annotationError(item, DEPENDS_ON, problem);
}
