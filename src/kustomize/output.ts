import { isJsonObject, type Json, type JsonObject, setOwn } from '../core/data.js';
import type { KubeObjectInput } from '../core/object.js';
import type { YamlNode } from '../yaml/nodes.js';
import { toData } from '../yaml/parse.js';
import { asGoTimestamp } from '../yaml/timestamp.js';
import type { BuildContext } from './context.js';
import type { Resource } from './resource.js';
import { child, isNull, textOf } from './tree.js';

/** Bookkeeping of kustomize and its functions, which never reaches its output. */
const INTERNAL_ANNOTATION =
  /^(?:config\.kubernetes\.io\/(?:path|index)|config\.k8s\.io\/id|internal\.config\.kubernetes\.io\/(?:path|index|id|seqindent))$/;

/** Whether an object is there only to configure the build. */
export function isLocalConfig({ node }: Resource): boolean {
  const mark = child(child(child(node, 'metadata'), 'annotations'), 'config.kubernetes.io/local-config');
  return mark !== undefined && textOf(mark) !== 'false';
}

/** The plain object that a resource ends as. */
export function toObject({ node }: Resource, context: BuildContext): KubeObjectInput {
  const metadata = child(node, 'metadata');
  const annotations = child(metadata, 'annotations');
  if (metadata?.type === 'mapping') metadata.entries.delete('annotations');
  const object = convert(node, false, context) as JsonObject;

  const texts = annotationsOf(annotations, context);
  if (isJsonObject(object['metadata']) && Object.keys(texts).length > 0) object['metadata']['annotations'] = texts;
  return object as KubeObjectInput;
}

/** An object's own annotations are their source text, so `1.0` gives "1.0". */
function annotationsOf(annotations: YamlNode | undefined, context: BuildContext): JsonObject {
  const texts: JsonObject = {};
  for (const [key, value] of annotations?.type === 'mapping' ? annotations.entries : []) {
    if (INTERNAL_ANNOTATION.test(key)) continue;
    if (value.type !== 'scalar')
      context.warn(value, `the annotation ${key} is not text, so it is emptied, as kustomize empties it`);
    const staysNull = isNull(value) && textOf(value) !== '';
    if (staysNull) context.depart('nullAnnotation', value);
    setOwn(texts, key, staysNull ? null : textOf(value));
  }
  return texts;
}

function convert(node: YamlNode, inFlow: boolean, context: BuildContext): Json {
  if (node.type === 'sequence') return node.items.map((item) => convert(item, inFlow || node.flow, context));
  if (node.type === 'mapping') {
    const object: JsonObject = {};
    node.entries.forEach((value, key) => setOwn(object, key, convert(value, inFlow || node.flow, context)));
    return object;
  }
  if (node.style === 'plain' && node.tag === undefined) {
    // kustomize writes its nodes and reads them again. Between brackets, it quotes what is empty or holds a colon.
    if (inFlow && (node.text === '' || node.text.includes(':'))) return node.text;
    if ((asGoTimestamp(node.text) ?? node.text) !== node.text) context.depart('date', node);
  }
  return toData(node, 'kustomize');
}
