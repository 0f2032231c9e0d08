// Decides which node each comment belongs to, as go-yaml does with `HeadComment`, `LineComment` and `FootComment`.
// go-yaml prints a comment at the indentation of its node, so the choice shows in the output. The rules are not
// documented, and were found by running kustomize.
import type { YamlNode } from '../../yaml/nodes.js';
import type { CommentedDocument } from './commented-document.js';

export interface Comment {
  text: string;
  start: number;
}

/** A node that can own a comment: a key or an item of a block collection, or the value that ends a line. */
interface Owner {
  node: YamlNode;
  start: number;
  role: 'key' | 'item' | 'value';
}

/** A scalar, an alias or a whole flow collection. `owners` are the keys and items that enclose it, outermost first. */
export interface Leaf extends Owner {
  end: number;
  owners: Owner[];
}

/**
 * Attaches every comment to a node. If the layout is one for which go-yaml's choice is not known, the comment is still
 * kept, and `document.isExact` becomes false.
 */
export function attachComments(document: CommentedDocument, text: string, leaves: Leaf[], comments: Comment[]): void {
  const attacher = new Attacher(document, text);
  let index = 0;
  let before: Leaf | undefined;
  for (const after of [...leaves, undefined]) {
    const from = index;
    while (index < comments.length && comments[index]!.start < (after?.start ?? Infinity)) index++;
    if (index > from) attacher.attach(comments.slice(from, index), before, after);
    before = after;
  }
  document.isExact = attacher.isExact;
}

class Attacher {
  isExact = true;
  readonly #document: CommentedDocument;
  readonly #text: string;

  constructor(document: CommentedDocument, text: string) {
    this.#document = document;
    this.#text = text;
  }

  /** Attaches the comments that lie between two neighbouring leaves. */
  attach(comments: Comment[], before: Leaf | undefined, after: Leaf | undefined): void {
    const { start, text } = comments[0]!;
    const isInline = this.#lineBefore(start).trim() !== '';
    const isAfterValue = before !== undefined && before.role !== 'key' && before.start < before.end;
    if (isInline && before !== undefined && !this.#text.slice(before.start, start).includes('\n')) {
      this.#document.presentationOf(before.node).line = text;
      const isInFlow = before.node.type !== 'scalar' && start < before.end;
      this.isExact &&= (isAfterValue && !isInFlow) || /^:\s+$/.test(this.#text.slice(before.end, start));
      comments = comments.slice(1);
    }
    if (comments.length === 0) return;
    this.isExact &&= after === undefined || after.start < after.end;
    const paragraphs = this.#paragraphs(comments);
    const next = after?.owners.find((owner) => !before?.owners.some(({ node }) => node === owner.node));
    const column = next === undefined ? 0 : this.#columnOf(next);
    this.isExact &&= comments.every(
      (each) => this.#lineBefore(each.start).trim() === '' && each.start >= (before?.end ?? 0),
    );
    this.isExact &&= before === undefined || (before.role === 'key' ? next !== undefined : isAfterValue);

    if (isAfterValue && this.#closesEntry(paragraphs[0]!, before.node, column, after === undefined)) {
      const foot = paragraphs.shift()!;
      const indent = this.#column(foot[0]!.start);
      const owner = before.owners.findLast((each) => this.#columnOf(each) <= indent) ?? before.owners[0];
      const presentation = this.#document.presentationOf(owner?.node ?? this.#document.root);
      presentation.foot = foot.map((each) => each.text);
      this.isExact &&=
        owner === before.owners.at(-1) &&
        owner?.role === 'key' &&
        (after !== undefined || this.#followsText(foot[0]!)) &&
        foot.every((each) => this.#column(each.start) === this.#columnOf(owner));
    }
    if (paragraphs.length === 0) return;

    const lines = paragraphs.flatMap((paragraph) => [...paragraph.map((each) => each.text), '']);
    const isDetached = this.#isBlankAfter(comments.at(-1)!);
    if (before !== undefined || !isDetached) lines.pop();
    const presentation = this.#document.presentationOf(next?.node ?? this.#document.root);
    const side = next === undefined && before !== undefined ? 'foot' : 'head';
    presentation[side] = [...(presentation[side] ?? []), ...lines];
    const isDedent = before !== undefined && isAfterValue && this.#indentOf(before) > column;
    this.isExact &&=
      paragraphs.flat().every((each) => this.#column(each.start) === column) &&
      (next !== undefined || after === undefined) &&
      (before === undefined || !isDedent || (next !== undefined && paragraphs.length === 1 && !isDetached));
  }

  /**
   * Whether a paragraph of comments is the foot comment of the entry before it. It is if no blank line parts it from
   * that entry while one parts it from the next, or if it is indented deeper than the next entry.
   */
  #closesEntry(paragraph: Comment[], node: YamlNode, nextColumn: number, isLast: boolean): boolean {
    const { start } = paragraph[0]!;
    const lineStart = start - this.#column(start);
    const isOnFirstLine = this.#text.indexOf('\n') === lineStart - 1;
    // On the text's second line, go-yaml counts a comment as adjacent only if a plain scalar ends the first line.
    const endsPlain =
      node.type === 'scalar' && node.style === 'plain' && this.#document.presentationOf(node).line === undefined;
    const touches = this.#followsText(paragraph[0]!) && (endsPlain || !isOnFirstLine);
    const last = paragraph.at(-1)!;
    return (touches && (isLast || this.#isBlankAfter(last))) || this.#column(start) > nextColumn;
  }

  #paragraphs(comments: Comment[]): Comment[][] {
    const paragraphs: Comment[][] = [];
    comments.forEach((comment, index) => {
      if (index === 0 || this.#isBlankAfter(comments[index - 1]!)) paragraphs.push([]);
      paragraphs.at(-1)!.push(comment);
    });
    return paragraphs;
  }

  #followsText({ start }: Comment): boolean {
    return this.#lineBefore(start - this.#column(start) - 1).trim() !== '';
  }

  #isBlankAfter({ start, text }: Comment): boolean {
    const blank = /\n[ \t]*\n/y;
    blank.lastIndex = start + text.length;
    return blank.test(this.#text);
  }

  #indentOf({ owners }: Leaf): number {
    return owners.length === 0 ? 0 : this.#columnOf(owners.at(-1)!);
  }

  /** The column of a key, or of a list item's dash. */
  #columnOf({ start, role }: Owner): number {
    return role === 'item' ? this.#lineBefore(start).lastIndexOf('-') : this.#column(start);
  }

  #column(offset: number): number {
    return this.#lineBefore(offset).length;
  }

  #lineBefore(offset: number): string {
    return offset <= 0 ? '' : this.#text.slice(this.#text.lastIndexOf('\n', offset - 1) + 1, offset);
  }
}
