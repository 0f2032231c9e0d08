// A replacement's path may go on inside a string that holds JSON or YAML, such as a file in a ConfigMap.
import { stringifyGoJson } from '../../core/stringify-json.js';
import { chooseStyle, readsAsAnotherType } from '../../yaml/choose-style.js';
import { scalarNode, type ScalarNode, type ScalarStyle, type YamlNode } from '../../yaml/nodes.js';
import { parseDocuments, toData } from '../../yaml/parse.js';
import { tagOf } from '../tree.js';

export function parseEmbedded({ text, source, offset }: ScalarNode): YamlNode | undefined {
  const { file, line } = source.locate(offset);
  return parseDocuments(text, { file: `${file}:${line} (embedded)`, dialect: 'kustomize' })[0];
}

/** The text for an edited document, laid out as kustomize would: JSON sorted, and YAML with its comments and order. */
export async function writeEmbedded(original: string, edited: YamlNode): Promise<string> {
  if (/^\s*[{[]/.test(original)) {
    return stringifyGoJson(toData(edited, 'kustomize'), original.includes('\n') && original.includes('  ') ? 2 : 0);
  }
  const { isMap, isNode, isScalar, isSeq, parseDocument, Scalar, visit, YAMLMap, YAMLSeq } = await import('yaml');
  const { SCALAR_TYPES } = await import('../edit/nodes.js');
  // Under this schema every scalar is its own text, so nothing is respelled.
  const document = parseDocument(original, { schema: 'failsafe' });
  const updated = (old: unknown, node: YamlNode): unknown => {
    if (node.type === 'scalar') {
      const scalar = isScalar(old) ? old : new Scalar('');
      return Object.assign(scalar, { value: node.text, type: SCALAR_TYPES[styleOf(node)] });
    }
    if (node.type === 'sequence') {
      const list = isSeq(old) ? old : new YAMLSeq();
      list.items = node.items.map((item, index) => updated(list.items[index], item));
      return Object.assign(list, { flow: node.flow });
    }
    const mapping = isMap(old) ? old : new YAMLMap();
    mapping.items = mapping.items.filter(({ key }) => node.entries.has(String(key)));
    for (const [key, value] of node.entries) {
      const pair = mapping.items.find((each) => String(each.key) === key);
      if (pair === undefined) mapping.items.push(document.createPair(key, updated(undefined, value)));
      else pair.value = updated(pair.value, value);
    }
    return Object.assign(mapping, { flow: node.flow });
  };
  document.contents = updated(document.contents, edited) as typeof document.contents;
  visit(document, (_, node) => {
    if (isNode(node)) node.spaceBefore = false;
  });
  return document.toString({ indentSeq: false, lineWidth: 0, flowCollectionPadding: false, directives: false }).trim();
}

/** A scalar keeps its style, unless its new text cannot be written so. */
function styleOf(node: ScalarNode): ScalarStyle {
  if (node.style !== 'plain' || node.tag === undefined) return node.style;
  if (node.tag === '!!str' && tagOf(scalarNode(node.text, 'plain', node.source, node.offset)) !== '!!str')
    return 'double';
  return readsAsAnotherType(node.text) ? 'plain' : chooseStyle(node.text);
}
