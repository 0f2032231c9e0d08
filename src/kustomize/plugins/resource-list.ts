// The `ResourceList` that a KRM function reads. kustomize keeps its state for each object in build annotations, and
// functions can see them. keelson keeps that state on `Resource`, so it adds the annotations here and strips them from
// the function's output.
import type { Json } from '../../core/json/data.js';
import {
  type MappingNode,
  mappingNode,
  type Place,
  scalarNode,
  sequenceNode,
  type YamlNode,
} from '../../yaml/nodes.js';
import { writeDocuments } from '../../yaml/stringify.js';
import { chooseStyle } from '../../yaml/write/choose-style.js';
import { formatNumber } from '../../yaml/write/format-number.js';
import { compareKeys } from '../../yaml/write/key-order.js';
import { INTERNAL_ANNOTATIONS, ORIGIN, TRANSFORMATIONS } from '../annotations.js';
import type { BuildContext } from '../context.js';
import { CommentedDocument } from '../embedded/commented-document.js';
import { writeCommented } from '../embedded/write-commented.js';
import { formatOrigin, formatOrigins } from '../origin.js';
import { dataOf } from '../output.js';
import type { Resource } from '../resource/resource.js';
import { ensureMapping, plainNode, setString, textOf } from '../resource/tree.js';

/** The annotation that matches an item of the function's output to the resource that was sent. */
const ID = 'kustomize.config.k8s.io/id';
const INTERNAL = 'internal.config.kubernetes.io/';
const MIGRATION_ID = `${INTERNAL}annotations-migration-resource-id`;

export function idOf({ id: { group, version, kind, name }, namespace }: Resource): string {
  const parts = Object.entries({ group, version, kind, name, namespace }).filter(([, text]) => text !== '');
  return writeDocuments([Object.fromEntries(parts)]);
}

/** Prints a function's input. For a generator, `resources` is undefined, and the only item is its own configuration. */
export function writeResourceList(
  resources: readonly Resource[] | undefined,
  config: Resource,
  context: BuildContext,
): string {
  const { place } = config;
  const document = new CommentedDocument();
  const append = (object: YamlNode, pairs: Record<string, string | number>): YamlNode => {
    const { entries } = ensureMapping(ensureMapping(object as MappingNode, 'metadata'), 'annotations');
    for (const [key, value] of Object.entries(pairs))
      entries.set(key, scalarNode(String(value), 'single', place.source, place.offset));
    return object;
  };
  const sent = (resource: Resource, id: string): YamlNode =>
    sortedNodes(withBuildAnnotations(resource, id, context), document, place);
  const configNode = (): YamlNode => append(sent(config, ''), { 'config.kubernetes.io/local-config': 'true' });

  const items = sequenceNode(false, place.source, place.offset);
  items.items = (resources?.map((each) => sent(each, idOf(each))) ?? [configNode()]).map((item, index) =>
    append(item, {
      'config.kubernetes.io/index': index,
      [`${INTERNAL}index`]: index,
      [MIGRATION_ID]: index,
      [`${INTERNAL}id`]: index + 1,
      'config.k8s.io/id': index + 1,
    }),
  );
  const list = mappingNode(false, place.source, place.offset);
  setString(list, 'apiVersion', 'config.kubernetes.io/v1', list);
  setString(list, 'kind', 'ResourceList', list);
  list.entries.set('items', items).set('functionConfig', configNode());
  document.root = list;
  return writeCommented(document);
}

/**
 * Strips the build annotations from an item of a function's output, and stores what they say on the `Resource`. Returns
 * the item's id annotation, which is empty for a new object.
 */
export function takeBuildAnnotations(resource: Resource): string {
  const { entries } = resource.stringifyAnnotations();
  const id = textOf(entries.get(ID));
  resource.needsHash = textOf(entries.get(`${INTERNAL}needsHashSuffix`)) === 'enabled';
  for (const side of ['prefixes', 'suffixes'] as const)
    resource[side].push(
      ...textOf(entries.get(INTERNAL + side))
        .split(',')
        .filter(Boolean),
    );
  for (const key of [...INTERNAL_ANNOTATIONS, ID, MIGRATION_ID, ORIGIN, TRANSFORMATIONS]) entries.delete(key);
  return id;
}

function withBuildAnnotations(resource: Resource, id: string, context: BuildContext): Json {
  const { previousIds, origin } = resource;
  const isTraced = context.buildMetadata.size > 0;
  const notes = Object.entries({
    [ID]: id,
    [ORIGIN]: isTraced && origin !== undefined ? formatOrigin(origin) : '',
    [TRANSFORMATIONS]: formatOrigins(resource.transformations),
    [`${INTERNAL}generatorBehavior`]: resource.behavior,
    [`${INTERNAL}needsHashSuffix`]: resource.needsHash ? 'enabled' : '',
    [`${INTERNAL}prefixes`]: resource.prefixes.join(),
    [`${INTERNAL}suffixes`]: resource.suffixes.join(),
    [`${INTERNAL}previousKinds`]: previousIds.map(({ kind }) => kind).join(),
    [`${INTERNAL}previousNames`]: previousIds.map(({ name }) => name).join(),
    [`${INTERNAL}previousNamespaces`]: previousIds.map(({ namespace }) => namespace).join(),
  });
  resource.stringifyAnnotations();
  const object = dataOf(resource.node, context) as { metadata: { annotations: Record<string, Json> } };
  for (const [key, text] of notes) if (text !== '') object.metadata.annotations[key] = text;
  return object;
}

/**
 * The nodes that result from printing data as YAML and parsing it again: keys sorted, and strings in go-yaml's styles.
 */
function sortedNodes(data: Json, document: CommentedDocument, place: Place): YamlNode {
  const { source, offset } = place;
  if (typeof data === 'string') return scalarNode(data, chooseStyle(data), source, offset);
  if (typeof data === 'number') return plainNode(formatNumber(data), place);
  if (typeof data !== 'object' || data === null) return plainNode(String(data), place);
  if (Array.isArray(data))
    return { ...sequenceNode(false, source, offset), items: data.map((item) => sortedNodes(item, document, place)) };
  const mapping = mappingNode(false, source, offset);
  const keys = new Map<string, YamlNode>();
  for (const key of Object.keys(data).sort(compareKeys)) {
    keys.set(key, sortedNodes(key, document, place));
    mapping.entries.set(key, sortedNodes(data[key]!, document, place));
  }
  document.presentationOf(mapping).keys = keys;
  return mapping;
}
