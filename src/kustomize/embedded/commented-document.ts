import type { YamlNode } from '../../yaml/nodes.js';

/** What the text of a document says beyond its data. A key has a node and marks of its own. */
export interface Presentation {
  anchor?: string | undefined;
  /** The node stands for an alias of this name. It is an empty mapping, so a replacement takes its place whole. */
  alias?: string;
  /** A tag that its author wrote. */
  tag?: string | undefined;
  /** A mapping's keys as they were written, by their names among its entries. */
  keys?: Map<string, YamlNode>;
  /** The lines of comment above a key or an item. An empty one is a blank line. */
  head?: string[];
  /** The comment that ends its line. */
  line?: string;
  /** The lines of comment that close an entry, after its whole value. */
  foot?: string[];
}

/** A document that can be written back as kustomize would. The root's `foot` ends the document. */
export class CommentedDocument {
  root!: YamlNode;
  /** Whether it is known that kustomize would put every comment where we do. */
  isExact = true;
  hasMoreDocuments = false;
  readonly #presentations = new Map<YamlNode, Presentation>();

  presentationOf(node: YamlNode): Presentation {
    const presentation = this.#presentations.get(node) ?? {};
    this.#presentations.set(node, presentation);
    return presentation;
  }
}
