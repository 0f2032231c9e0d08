// Answers "where did this value come from?" and "where did my field go?" for a finished build.
import { KeelsonError } from '../../core/errors.js';
import type { Json } from '../../core/json/data.js';
import { type FieldPath, formatFieldPath, parseFieldPath, unescapePointerToken } from '../../core/json/field-path.js';
import type { Manifests } from '../../core/object.js';
import { MASK } from '../../core/redaction.js';
import type { SourceLocation } from '../../core/source.js';
import { nearest } from '../../core/suggest.js';
import { descend } from '../../yaml/find-node.js';
import { locate, type MappingNode, type Place, type SequenceNode } from '../../yaml/nodes.js';
import type { BuiltYaml } from '../build.js';
import { dataOf } from '../output.js';
import { isSamePlace, partsOf } from '../resource/history.js';
import type { Resource } from '../resource/resource.js';
import { type BlameTarget, noSuchObject, resourcesNamed, titleOf } from './find-resource.js';
import { type Histories, historiesOf } from './histories.js';
import { scalarsIn } from './scalars.js';
import { secretValuesOf } from './secret-values.js';
import { stepAt } from './steps.js';
import { authored, removalOf, type RemovedField, writesTo } from './trace.js';

/** One write to a field, at the line that its author would edit. A kustomization that was given as data has no lines. */
export interface BlameWrite extends SourceLocation {
  /** The field of the kustomization that made the write, such as `resources`, `patches` or `images`. */
  step: string;
}

/** The history of one scalar of a build. */
export interface BlameEntry {
  object: { apiVersion: string; kind: string; name: string; namespace?: string };
  /** As the API server writes it, such as `spec.containers[0].image`. It is empty for a whole object that was deleted. */
  path: string;
  /** A Secret's values are masked. A field that was removed has none. */
  value?: Json;
  /** Set for a field that the build has removed. Its history then starts with the removal. */
  removed?: true;
  /** The last write comes first. A copied or derived value goes on with the history of what it was made from. */
  history: BlameWrite[];
}

/**
 * Gives the history of each scalar of an object, or of those at or below `path`. For a field or an object that the build
 * has removed, it names the step that did so. Without `object`, it covers the whole build. An object or a path that never
 * existed is an error, which names the nearest that does.
 *
 * @example
 * const [{ history }] = blame(await build('overlays/prod', { history: true }), 'deploy/web', 'spec.replicas');
 */
export function blame(built: Manifests | BuiltYaml, object?: BlameTarget, path: string = ''): BlameEntry[] {
  const histories = historiesOf(built);
  if (typeof path !== 'string') throw new KeelsonError('a path must be a string, such as spec.containers[0].image');
  const steps = stepsOf(path);
  const resources = object === undefined ? histories.resources : resourcesNamed(histories.resources, object);
  if (resources.length === 0 && object !== undefined) return deletionsOf(histories, object);
  const entries = resources.flatMap((resource) => entriesAt(resource, steps, histories));
  if (entries.length === 0 && resources.length > 0) throw noSuchField(resources[0]!, steps);
  return entries;
}

/** A JSON pointer is taken too, since JSON patches are where users meet paths. */
function stepsOf(path: string): FieldPath {
  if (path.startsWith('/')) return path.slice(1).split('/').map(unescapePointerToken);
  if (/\[[^\]]*$/.test(path)) throw new KeelsonError(`the path ${path} lacks a closing bracket`);
  return parseFieldPath(path);
}

function entriesAt(resource: Resource, path: FieldPath, histories: Histories): BlameEntry[] {
  const { nodes, followed, rest } = descend(resource.node, path);
  if (rest.length > 0) {
    const removal = removalOf(resource.node, path);
    return removal === undefined ? [] : [removedEntry(resource, removal)];
  }
  const object = referenceTo(resource);
  const secrets = secretValuesOf(histories.context);
  const isInFlow = nodes.slice(0, -1).some((node) => node.type !== 'scalar' && node.flow);
  const field = nodes.at(-1)!;
  const entries = Array.from(scalarsIn(field, followed, isInFlow), ([at, node, inFlow]) => ({
    object,
    path: formatFieldPath(at),
    value: secrets.has(resource, at, node) ? MASK : dataOf(node, histories.context, inFlow),
    history: writesTo(node).map(describeWrite),
  }));
  if (entries.length > 0) return entries;
  // A field such as `emptyDir: {}` holds no scalar, but someone wrote it.
  const history = writesTo(field).map(describeWrite);
  return [{ object, path: formatFieldPath(followed), value: dataOf(field, histories.context), history }];
}

/** The deletions of an object that the finished build lacks. It throws if the build never had the object. */
export function deletionsOf({ resources, context: { deleted } }: Histories, object: BlameTarget): BlameEntry[] {
  const candidates = deleted.map(({ resource }) => resource);
  const found = new Set(resourcesNamed(candidates, object));
  if (found.size === 0) throw noSuchObject(resources, object);
  return deleted
    .filter(({ resource }) => found.has(resource))
    .map(({ resource, cause }) => removedEntry(resource, { node: resource.node, path: [], cause }));
}

function removedEntry(resource: Resource, { node, path, cause }: RemovedField): BlameEntry {
  // A field that was moved lives on elsewhere, where the move and any later writes have joined its history.
  const writes = writesTo(node);
  const before = writes.slice(writes.findLastIndex((write) => isSamePlace(write, authored(cause))) + 1);
  const history = [authored(cause), ...before].map(describeWrite);
  return { object: referenceTo(resource), path: formatFieldPath(path), removed: true, history };
}

function noSuchField(resource: Resource, path: FieldPath): KeelsonError {
  const descent = descend(resource.node, path);
  // A path that goes on past a scalar probably means a sibling whose key has dots, such as a label.
  const depth = descent.nodes.findLastIndex((node) => node.type !== 'scalar');
  const parent = descent.nodes[depth] as MappingNode | SequenceNode;
  const followed = descent.followed.slice(0, depth);
  const rest = [...descent.followed.slice(depth), ...descent.rest];
  const keys = [...partsOf(parent).keys()];
  const isLastStep = depth < descent.followed.length || keys.some((key) => String(key).includes('.'));
  const [near] = nearest(isLastStep ? rest.join('.') : String(rest[0]), keys.map(String), 1);
  const step =
    parent.type === 'sequence' && /^\d+$/.test(String(rest[0]))
      ? keys.at(-1)
      : keys.find((key) => String(key) === near);
  const existing =
    step === undefined ? followed : descend(resource.node, [...followed, step, ...rest.slice(1)]).followed;
  const asked = formatFieldPath([
    ...followed,
    ...rest.map((each) => (/^\d+$/.test(String(each)) ? Number(each) : each)),
  ]);
  // An index may have had an item, before one in front of it was removed.
  const verb = parent.type === 'sequence' ? 'has no' : 'never had';
  return new KeelsonError(`${titleOf(resource)} ${verb} ${asked}; the nearest field is ${formatFieldPath(existing)}`);
}

export function describeWrite(place: Place): BlameWrite {
  return { ...locate(place), step: stepAt(place) };
}

export function referenceTo({ apiVersion, kind, name, namespace }: Resource): BlameEntry['object'] {
  return namespace === '' ? { apiVersion, kind, name } : { apiVersion, kind, name, namespace };
}
