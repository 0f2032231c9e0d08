import { CST, isAlias, isMap, isScalar, isSeq, Lexer, type Node, parseDocument } from 'yaml';

import { errorAt, mappingNode, type Place, scalarNode, sequenceNode, type YamlNode } from '../../yaml/nodes.js';
import { attachComments, type Comment, type Leaf } from './attach-comments.js';
import { CommentedDocument } from './commented-document.js';

const STYLES = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
  BLOCK_LITERAL: 'literal',
  BLOCK_FOLDED: 'folded',
} as const;

/**
 * Reads the first document of a text with its comments, anchors and aliases. It uses the `yaml` package, since
 * keelson's own parser drops all three.
 */
export function readCommented(written: string, place: Place): CommentedDocument {
  const text = written.replace(/\r\n?/g, '\n');
  // The failsafe schema reads every scalar as a string, so `0x10` or `1.0` keeps its spelling.
  const parsed = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const rootEnd = parsed.contents?.range[1] ?? 0;
  if (parsed.errors.some(({ code, pos }) => code !== 'MULTIPLE_DOCS' && pos[0] < rootEnd))
    throw errorAt(place, 'this text must be strict YAML to be edited; indent each line of a value past its key');
  const document = new CommentedDocument();
  const leaves: Leaf[] = [];

  const convert = (from: unknown, owners: Leaf['owners'], inFlow: boolean, role: Leaf['role']): YamlNode => {
    const node = emptyLike(from, place);
    const presentation = document.presentationOf(node);
    const { anchor, tag, range } = (from ?? {}) as Partial<Node>;
    Object.assign(presentation, { anchor, tag: tag?.replace('tag:yaml.org,2002:', '!!') });
    if (node.type === 'scalar') node.tag = presentation.tag;
    if (isAlias(from)) presentation.alias = from.source;
    const isBlock = (isMap(from) || isSeq(from)) && from.flow !== true;
    const [start = 0, end = 0] = range ?? [];
    // The `yaml` package ends a block scalar with a line break even if the text has none there. go-yaml does not.
    if (
      node.type === 'scalar' &&
      end === text.length &&
      /^(?:literal|folded)$/.test(node.style) &&
      /\S/.test(text.slice(text.lastIndexOf('\n') + 1))
    )
      node.text = node.text.replace(/\n$/, '');
    const mine = role === 'value' ? owners : [...owners, { node, start, role }];
    if (!inFlow && !isBlock && range) leaves.push({ node, start, end, role, owners: mine });

    if (isSeq(from) && node.type === 'sequence')
      node.items = from.items.map((item) => convert(item, mine, !isBlock, 'item'));
    if (!isMap(from) || node.type !== 'mapping') return node;
    presentation.keys = new Map();
    for (const pair of from.items) {
      const key = convert(pair.key, mine, !isBlock, 'key');
      const entry = { node: key, start: (pair.key as Node | null)?.range?.[0] ?? start, role: 'key' as const };
      // A field path finds the first of two duplicate keys. The second is kept under a name that no path can spell.
      const name = key.type === 'scalar' && !node.entries.has(key.text) ? key.text : `\0${node.entries.size}`;
      presentation.keys.set(name, key);
      node.entries.set(name, convert(pair.value, [...mine, entry], !isBlock, 'value'));
    }
    return node;
  };

  document.root = convert(parsed.contents, [], false, 'value');
  document.hasMoreDocuments = parsed.errors.length > 0;
  const first = document.hasMoreDocuments ? text.slice(0, parsed.range[2]) : text;
  attachComments(document, first, leaves, commentsIn(first));
  return document;
}

function emptyLike(from: unknown, { source, offset }: Place): YamlNode {
  if (isSeq(from)) return sequenceNode(from.flow === true, source, offset);
  if (isMap(from) || isAlias(from)) return mappingNode(isAlias(from) || from.flow === true, source, offset);
  const [text, style] = isScalar(from) ? [from.source ?? '', STYLES[from.type ?? 'PLAIN']] : ['', STYLES.PLAIN];
  return scalarNode(text, style, source, offset);
}

function commentsIn(text: string): Comment[] {
  const comments: Comment[] = [];
  let start = 0;
  let isContent = false;
  for (const token of new Lexer().lex(text)) {
    if (!isContent && token.startsWith('#')) comments.push({ text: token, start });
    isContent = token === CST.SCALAR;
    // The lexer also emits marker tokens, which stand for no characters of the text.
    if (!isContent && token !== CST.DOCUMENT && token !== CST.FLOW_END) start += token.length;
  }
  return comments;
}
