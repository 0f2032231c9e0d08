import { errorAt, type MappingNode, type SequenceNode, type YamlNode } from '../../yaml/nodes.js';
import { MAX_SIMPLE_KEY } from '../../yaml/write/writer.js';
import { isEmptyCollection, plainNode, textOf } from '../resource/tree.js';
import type { CommentedDocument } from './commented-document.js';
import { neededTag, type Position, writeScalar } from './write-scalar.js';

/**
 * Prints a document as kyaml prints a node tree: keys in their own order, scalars in their own styles, and comments
 * kept. `yaml/write/` differs, since it prints plain data, with sorted keys and folded lines.
 */
export function writeCommented(document: CommentedDocument): string {
  return new CommentedWriter(document).write();
}

class CommentedWriter {
  readonly #document: CommentedDocument;
  readonly #lines: string[] = [];
  /** The indentation of the foot comment just written. If the next line has the same, a blank line goes between. */
  #footMargin: string | undefined;

  constructor(document: CommentedDocument) {
    this.#document = document;
  }

  write(): string {
    const { root } = this.#document;
    const { head, foot } = this.#document.presentationOf(root);
    this.#comments(head, '');
    if (!isBlock(root)) this.#leaf(root, '', '', undefined);
    else {
      if (this.#properties(root) !== '') this.#emit(this.#properties(root));
      this.#block(root, '', '');
    }
    this.#footMargin = '';
    this.#comments(foot, '');
    return `${this.#lines.join('\n')}\n`;
  }

  /** Writes a block collection. Its first line continues `lead`, and its other lines start with `margin`. */
  #block(node: MappingNode | SequenceNode, lead: string, margin: string): void {
    const inner = `${margin}  `;
    const entries = node.type === 'mapping' ? this.#entriesOf(node) : node.items.map((item) => [item, item] as const);
    entries.forEach(([owner, value], index) => {
      const { head, line, foot } = this.#document.presentationOf(owner);
      const isItem = node.type === 'sequence';
      this.#comments(head, margin);
      const key = isItem ? '' : this.#inline(owner, 'key', inner);
      const isLong = !isItem && new TextEncoder().encode(textOf(owner)).length > MAX_SIMPLE_KEY;
      const start = (index === 0 ? lead : margin) + (isItem ? '-' : isLong ? `? ${key}\n${margin}:` : `${key}:`);
      if (!isBlock(value)) {
        this.#leaf(value, start, margin, isItem ? undefined : line);
      } else if ((isItem || isLong) && this.#properties(value) === '') {
        this.#block(value, `${start} `, inner);
      } else {
        this.#emit(spaced(start, this.#properties(value), line));
        const nested = value.type === 'sequence' && !isItem ? margin : inner;
        this.#block(value, nested, nested);
      }
      this.#comments(foot, margin);
      if (foot !== undefined) this.#footMargin = margin;
    });
  }

  #leaf(node: YamlNode, start: string, margin: string, keyComment: string | undefined): void {
    const comment = this.#document.presentationOf(node).line ?? keyComment;
    if (keyComment !== undefined && node.type !== 'scalar') this.#document.isExact = false;
    const text = spaced(start, this.#inline(node, 'block', `${margin}  `));
    // A block scalar's comment follows its header.
    const end = text.endsWith('\n') ? text.indexOf('\n', start.length) : text.length;
    this.#emit(spaced(text.slice(0, end), comment) + text.slice(end, -1));
  }

  #inline(node: YamlNode, position: Position, margin: string): string {
    const { alias, tag } = this.#document.presentationOf(node);
    if (alias !== undefined) {
      if (!isEmptyCollection(node)) throw errorAt(node, 'a field path cannot go through an alias in this text');
      return `*${alias}`;
    }
    const flow = (part: YamlNode): string => this.#inline(part, 'flow', `${margin}  `);
    let text: string;
    if (node.type === 'scalar') text = writeScalar(node, tag !== undefined, position, margin);
    else if (node.type === 'sequence') text = `[${node.items.map(flow).join(', ')}]`;
    else {
      const pairs = this.#entriesOf(node).map(([key, value]) => `${flow(key)}: ${flow(value)}`);
      text = `{${pairs.join(', ')}}`;
    }
    return spaced(this.#properties(node), text);
  }

  #properties(node: YamlNode): string {
    const { anchor, tag } = this.#document.presentationOf(node);
    return spaced(anchor && `&${anchor}`, tag ?? (node.type === 'scalar' ? neededTag(node) : undefined));
  }

  #entriesOf(node: MappingNode): (readonly [key: YamlNode, value: YamlNode])[] {
    const { keys } = this.#document.presentationOf(node);
    return [...node.entries].map(([name, value]) => [keys?.get(name) ?? plainNode(name, node), value]);
  }

  #comments(lines: readonly string[] | undefined, margin: string): void {
    for (const line of lines ?? []) this.#emit(line && margin + line);
  }

  #emit(line: string): void {
    if (this.#footMargin?.length === line.search(/\S/)) this.#lines.push('');
    this.#footMargin = undefined;
    this.#lines.push(line);
  }
}

function isBlock(node: YamlNode): node is MappingNode | SequenceNode {
  return node.type !== 'scalar' && !node.flow && !isEmptyCollection(node);
}

function spaced(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}
