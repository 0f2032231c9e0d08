import type { ManifestError } from '../core/errors.js';
import type { SourceLocation } from '../core/source.js';
import type { SourceText } from './read/source-text.js';

/**
 * A node of a parsed document, like kyaml's `yaml.Node`. It keeps what a build needs and plain data loses: how each
 * scalar was written, and where. The parser has already expanded aliases and merge keys into copies.
 */
export type YamlNode = ScalarNode | MappingNode | SequenceNode;

export type ScalarStyle = 'plain' | 'single' | 'double' | 'literal' | 'folded';

/** Where a node was written. For the value of a mapping entry, that is where its key starts. */
export interface Place {
  source: SourceText;
  offset: number;
  /** For a scalar that a build has written to: the places that it was made from, or has overwritten, in that order. */
  earlier?: readonly Place[] | undefined;
  /** Set on an item of `earlier` whose value was copied, as opposed to overwritten. */
  wasCopied?: true;
}

/** A part of a mapping or a list that a build has removed. */
export interface Removal {
  /** The key or the index that the part had. */
  key: string | number;
  node: YamlNode;
  cause: Place;
}

export interface ScalarNode extends Place {
  readonly type: 'scalar';
  /** The content, with escapes and folding undone. Empty and plain for a `key:` with no value. */
  text: string;
  style: ScalarStyle;
  /** The style in the input, for `keepQuotes`. A build changes `style` as kustomize would, but not this. */
  authored: ScalarStyle;
  /** An explicit tag. The standard ones are in their short form, such as `!!str`. */
  tag: string | undefined;
  /** Whether the input has a tag here. go-yaml counts that as part of the style, which outlasts the value. */
  isTagged?: boolean | undefined;
}

export interface MappingNode extends Place {
  readonly type: 'mapping';
  entries: Map<string, YamlNode>;
  /** Whether it was written in braces. */
  flow: boolean;
  /** Where each key was written that kustomize reads as another type, such as an unquoted `80`. Some may be deleted. */
  nonStringKeys?: Map<string, Place> | undefined;
  removed?: Removal[] | undefined;
  /** For a mapping that is parsed on demand: a copy that is not parsed either, if this one has not been. */
  cloneUnparsed?(): MappingNode | undefined;
}

export interface SequenceNode extends Place {
  readonly type: 'sequence';
  items: YamlNode[];
  /** Whether it was written in brackets. */
  flow: boolean;
  removed?: Removal[] | undefined;
}

export function scalarNode(text: string, style: ScalarStyle, source: SourceText, offset: number): ScalarNode {
  return { type: 'scalar', source, offset, text, style, authored: style, tag: undefined, earlier: undefined };
}

export function mappingNode(flow: boolean, source: SourceText, offset: number): MappingNode {
  return { type: 'mapping', source, offset, entries: new Map(), flow };
}

export function sequenceNode(flow: boolean, source: SourceText, offset: number): SequenceNode {
  return { type: 'sequence', source, offset, items: [], flow };
}

export function cloneNode<Node extends YamlNode>(node: Node): Node;
export function cloneNode(node: YamlNode): YamlNode {
  if (node.type === 'scalar') {
    const copy = scalarNode(node.text, node.style, node.source, node.offset);
    copy.authored = node.authored;
    copy.tag = node.tag;
    if (node.isTagged === true) copy.isTagged = true;
    copy.earlier = node.earlier;
    return copy;
  }
  if (node.type === 'sequence') {
    const copy = sequenceNode(node.flow, node.source, node.offset);
    copy.items = node.items.map(cloneNode);
    if (node.removed !== undefined) copy.removed = [...node.removed];
    return copy;
  }
  const unparsed = node.cloneUnparsed?.();
  if (unparsed !== undefined) return unparsed;
  const copy = mappingNode(node.flow, node.source, node.offset);
  node.entries.forEach((value, key) => copy.entries.set(key, cloneNode(value)));
  if (node.nonStringKeys !== undefined) copy.nonStringKeys = new Map(node.nonStringKeys);
  if (node.removed !== undefined) copy.removed = [...node.removed];
  return copy;
}

export function locate({ source, offset }: Place): SourceLocation {
  return source.locate(offset);
}

/** A place as `FILE:LINE`, for a message that names it beside its own. */
export function describePlace(place: Place): string {
  const { file = '', line } = locate(place);
  return line === undefined ? file : `${file}:${line}`;
}

/** Makes an error that names a file and line. `problem` must not quote a scalar, which may be part of a Secret. */
export function errorAt({ source, offset }: Place, problem: string): ManifestError {
  return source.errorAt(offset, problem);
}
