import { type Json, type JsonObject, setOwn } from '../core/data.js';
import type { KubeObjectInput } from '../core/object.js';
import type { MappingNode, YamlNode } from '../yaml/nodes.js';
import type { KeptQuotes } from '../yaml/stringify.js';
import type { BuildContext } from './context.js';
import { formatOrigin, formatOrigins } from './origin.js';
import type { Resource } from './resource.js';
import { printedText, rewrittenValue } from './round-trip.js';
import { child, stringNode, textOf } from './tree.js';

const ORIGIN = 'config.kubernetes.io/origin';
const TRANSFORMATIONS = 'alpha.config.kubernetes.io/transformations';

/** Bookkeeping of kustomize and its functions, which never reaches its output. */
const INTERNAL_ANNOTATIONS = [
  'config.kubernetes.io/path',
  'config.kubernetes.io/index',
  'config.k8s.io/id',
  ...'path index id seqindent helm-generated previousKinds previousNames previousNamespaces prefixes suffixes refBy generatorBehavior needsHashSuffix allowNameChange allowKindChange'
    .split(' ')
    .map((name) => `internal.config.kubernetes.io/${name}`),
];

/** Whether an object is there only to configure the build. */
export function isLocalConfig({ node }: Resource): boolean {
  const mark = child(child(child(node, 'metadata'), 'annotations'), 'config.kubernetes.io/local-config');
  return mark !== undefined && textOf(mark) !== 'false';
}

/** The plain object that a resource ends as. If `quotes` is given, the authors' quotes are noted in it. */
export function toOutput(resource: Resource, context: BuildContext, quotes?: KeptQuotes): KubeObjectInput {
  const annotations = resource.settleAnnotations();
  for (const key of INTERNAL_ANNOTATIONS) annotations.entries.delete(key);
  noteProvenance(resource, annotations, context);
  annotations.entries.forEach((value, key) => {
    if (value.type === 'scalar') return;
    context.warn(value, `the annotation ${key} is not text, so it is emptied, as in kustomize`);
    annotations.entries.set(key, stringNode('', value));
  });
  if (annotations.entries.size === 0) resource.metadata.entries.delete('annotations');
  return dataOf(resource.node, context, quotes) as KubeObjectInput;
}

function noteProvenance(
  { origin, transformations }: Resource,
  annotations: MappingNode,
  { buildMetadata }: BuildContext,
): void {
  const note = (key: string, isWanted: boolean, text: () => string): void => {
    if (!isWanted) annotations.entries.delete(key);
    else if (text() !== '') annotations.entries.set(key, stringNode(text(), annotations));
  };
  note(ORIGIN, buildMetadata.has('originAnnotations'), () => (origin === undefined ? '' : formatOrigin(origin)));
  note(TRANSFORMATIONS, buildMetadata.has('transformerAnnotations'), () => formatOrigins(transformations));
}

/** A node as plain data, as kustomize would print it. */
export function dataOf(node: YamlNode, context: BuildContext, quotes?: KeptQuotes, inFlow: boolean = false): Json {
  if (node.type === 'scalar') {
    const value = rewrittenValue(node, inFlow, context);
    return typeof value === 'string' ? printedText(value, node, context) : value;
  }
  const within = inFlow || node.flow;
  let data: Json[] | JsonObject;
  if (node.type === 'sequence') {
    data = node.items.map((item) => dataOf(item, context, quotes, within));
  } else {
    const object: JsonObject = (data = {});
    node.entries.forEach((value, key) => setOwn(object, key, dataOf(value, context, quotes, within)));
  }
  quotes?.set(data, quotesIn(node.type === 'sequence' ? node.items.entries() : node.entries));
  return data;
}

function quotesIn(parts: Iterable<[string | number, YamlNode]>): Map<string | number, 'single' | 'double'> {
  const quotes = new Map<string | number, 'single' | 'double'>();
  for (const [key, part] of parts) {
    if (part.type === 'scalar' && (part.authored === 'single' || part.authored === 'double'))
      quotes.set(key, part.authored);
  }
  return quotes;
}
