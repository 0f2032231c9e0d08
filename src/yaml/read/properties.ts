import { MAX_ALIAS_NODES, MAX_FILE_BYTES, MAX_NESTING, TOO_DEEP } from '../../core/limits.js';
import { warningAt } from '../../core/source.js';
import { cloneNode, type YamlNode } from '../nodes.js';
import { type Cursor, isSeparator } from './cursor.js';

/** The anchor and the tag written before a node. */
export interface Properties {
  anchor: Anchor | undefined;
  tag: { name: string; offset: number } | undefined;
}

/** `node` is undefined until the anchored node is complete, which is how an alias inside its own anchor is detected. */
interface Anchor {
  node: YamlNode | undefined;
  offset: number;
  /** Whether text follows its name with no space between, as in `&abc?def`. */
  touchesText: boolean;
}

const STANDARD_PREFIX = 'tag:yaml.org,2002:';
// oxlint-disable-next-line no-control-regex -- NUL marks the end of the text
const ANCHOR_NAME = /[&*]([\w-]+)(?=[ \t\n\0?:,\]}%@`])/y;
const TAG = /!<([\w;/?:@&=+$,.!~*'()[\]%-]+)>|(![\w-]*!|!)([\w;/?:@&=+$,.!~*'()[\]%-]*)/y;
// oxlint-disable-next-line no-control-regex -- NUL marks the end of the text
const DIRECTIVE = /%(?:YAML[ \t]+1\.1|TAG[ \t]+(![\w-]*!|!)[ \t]+([^\s\0]+))[ \t]*(?:#[^\n\0]*)?(?=[\n\0])/y;

/** Reads the anchors, aliases and tags of one text, and the directives that declare tags. */
export class PropertyReader {
  readonly #cursor: Cursor;
  readonly #anchors = new Map<string, Anchor>();
  readonly #unused = new Set<Anchor>();
  /** The prefix that each `%TAG` handle stands for. `%YAML` is recorded under the empty handle, to detect a repeat. */
  readonly #directives = new Map<string, string>();
  #aliasedNodes = 0;
  #aliasedLength = 0;

  constructor(cursor: Cursor) {
    this.#cursor = cursor;
  }

  /** Neither anchors nor directives reach into the next document. */
  startDocument(): void {
    this.#anchors.clear();
    this.#directives.clear();
  }

  /**
   * Warns of each anchor that was probably meant as text, as in `password: &abc`: no alias uses it, and it has
   * swallowed the value or the value's start. The warning leaves out the anchor's name, since that would be the
   * password.
   */
  endDocument(): void {
    const { rules, source } = this.#cursor;
    for (const { node, offset, touchesText } of this.#unused) {
      if (node?.type !== 'scalar' || node.style !== 'plain' || (node.text !== '' && !touchesText)) continue;
      const loss = node.text === '' ? 'leaves this value empty' : 'is dropped from this value';
      const problem = `a word that starts with "&" is a YAML anchor, which nothing uses, and ${loss}; quote the value if it is text`;
      rules.onWarning?.(warningAt(problem, source.locate(offset)));
    }
    this.#unused.clear();
  }

  readDirective(): void {
    const cursor: Cursor = this.#cursor;
    const start = cursor.pos;
    const [, handle = '', prefix = ''] =
      cursor.take(DIRECTIVE) ?? cursor.fail('the only directives that Kubernetes tools read are %YAML 1.1 and %TAG');
    if (this.#directives.has(handle)) cursor.fail('this directive repeats an earlier one', start);
    this.#directives.set(handle, prefix);
  }

  atProperty(): boolean {
    const code = this.#cursor.peek();
    return code === 0x26 || code === 0x21;
  }

  /** Reads the one anchor or tag at the cursor, and adds it to those before it. */
  readProperty(earlier: Properties | undefined): Properties {
    const start = this.#cursor.pos;
    if (this.#cursor.peek() === 0x21)
      return this.combine(earlier, { anchor: undefined, tag: { name: this.#tag(), offset: start } }, start);
    const name = this.#anchorName();
    const anchor: Anchor = { node: undefined, offset: start, touchesText: !isSeparator(this.#cursor.peek()) };
    this.#anchors.set(name, anchor);
    this.#unused.add(anchor);
    return this.combine(earlier, { anchor, tag: undefined }, start);
  }

  combine(earlier: Properties | undefined, later: Properties, offset: number): Properties {
    if (earlier === undefined) return later;
    if ((earlier.anchor && later.anchor) ?? (earlier.tag && later.tag)) {
      this.#cursor.fail('a value can have only one anchor and one tag; quote text that starts with "&" or "!"', offset);
    }
    return { anchor: earlier.anchor ?? later.anchor, tag: earlier.tag ?? later.tag };
  }

  attach<Node extends YamlNode>(node: Node, properties: Properties | undefined): Node {
    if (properties === undefined) return node;
    if (properties.anchor !== undefined) properties.anchor.node = node;
    if (node.type !== 'scalar' || properties.tag === undefined) return node;
    node.tag = properties.tag.name;
    node.isTagged = true;
    if (!/^!!(?:str|int|float|bool|null|binary|timestamp|merge)$/.test(node.tag)) {
      const problem = 'a word that starts with "!" is a YAML tag, and is dropped; quote the value if it is text';
      this.#cursor.rules.onWarning?.(warningAt(problem, node.source.locate(properties.tag.offset)));
    }
    return node;
  }

  /** Reads an alias, and returns a copy of the anchored node. `depth` is the current nesting depth. */
  readAlias(depth: number): YamlNode {
    const cursor: Cursor = this.#cursor;
    const start = cursor.pos;
    const anchor = this.#anchors.get(this.#anchorName());
    if (anchor === undefined) cursor.fail('this alias has no anchor before it; quote text that starts with "*"', start);
    if (anchor.node === undefined) cursor.fail('this alias refers to a value that contains it', start);
    this.#unused.delete(anchor);
    this.#countAgainstLimits(anchor.node, depth, start);
    const copy = cloneNode(anchor.node);
    copy.offset = start;
    return copy;
  }

  /** Counts the nodes and text that an alias adds, so that nested aliases cannot expand without limit. */
  #countAgainstLimits(node: YamlNode, depth: number, alias: number): void {
    if (++this.#aliasedNodes > MAX_ALIAS_NODES) {
      this.#cursor.fail(`aliases add more than the limit of ${MAX_ALIAS_NODES.toLocaleString('en')} nodes`, alias);
    }
    if (this.#aliasedLength > MAX_FILE_BYTES) {
      this.#cursor.fail(`aliases add more text than the limit of ${MAX_FILE_BYTES / 1024 / 1024} MiB`, alias);
    }
    if (node.type === 'scalar') {
      this.#aliasedLength += node.text.length;
    } else if (depth >= MAX_NESTING) {
      this.#cursor.fail(TOO_DEEP, alias);
    } else if (node.type === 'sequence') {
      for (const item of node.items) this.#countAgainstLimits(item, depth + 1, alias);
    } else {
      for (const [key, value] of node.entries) {
        this.#aliasedLength += key.length;
        this.#countAgainstLimits(value, depth + 1, alias);
      }
    }
  }

  #anchorName(): string {
    const name = this.#cursor.take(ANCHOR_NAME)?.[1];
    return name ?? this.#cursor.fail('not a valid anchor or alias; quote text that starts with "&" or "*"');
  }

  #tag(): string {
    const cursor: Cursor = this.#cursor;
    const start = cursor.pos;
    const [, verbatim, handle = '', suffix = ''] = cursor.take(TAG)!;
    if (!isSeparator(cursor.peek()) || (handle.length > 1 && suffix === '')) {
      cursor.fail('not a valid tag; quote text that starts with "!"', start);
    }
    if (handle === '!' && suffix === '') return '!';

    const defaultPrefix = handle === '!!' ? STANDARD_PREFIX : handle === '!' ? '!' : undefined;
    const prefix = verbatim ?? this.#directives.get(handle) ?? defaultPrefix;
    if (prefix === undefined) cursor.fail('no %TAG directive declares the handle of this tag', start);
    const tag = prefix + suffix;
    return tag.startsWith(STANDARD_PREFIX) ? `!!${tag.slice(STANDARD_PREFIX.length)}` : tag;
  }
}
