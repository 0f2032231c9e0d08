import type { YamlNode } from '../../yaml/nodes.js';

/** How a node was written, beyond its data: what go-yaml's `Node` keeps and keelson's own nodes drop. */
export interface Presentation {
  anchor?: string | undefined;
  /** The node is an alias (`*name`). It is held as an empty mapping, so a replacement overwrites it whole. */
  alias?: string;
  /** An explicit tag, such as `!!str`. */
  tag?: string | undefined;
  /** For a mapping, a node for each key, since keys have quotes and comments too. Indexed as `entries` is. */
  keys?: Map<string, YamlNode>;
  /** The comment lines above a key or a list item. An empty string is a blank line. */
  head?: string[];
  /** The comment at the end of the node's line. */
  line?: string;
  /** The comment lines below an entry, after its whole value. Those of the root end the document. */
  foot?: string[];
}

/** A YAML document with its comments, anchors and tags, so that it can be printed again as kustomize would. */
export class CommentedDocument {
  root!: YamlNode;
  /** False if kustomize might put some comment elsewhere than keelson does. */
  isExact = true;
  hasMoreDocuments = false;
  readonly #presentations = new Map<YamlNode, Presentation>();

  presentationOf(node: YamlNode): Presentation {
    const presentation = this.#presentations.get(node) ?? {};
    this.#presentations.set(node, presentation);
    return presentation;
  }
}
