// Turns the nodes of a finished build into plain data, or presents them to the YAML writer.
import { type Json, type JsonObject, setOwn } from '../core/json/data.js';
import type { ScalarNode, YamlNode } from '../yaml/nodes.js';
import { LiteralBlock } from '../yaml/read/literal-block.js';
import { resolvePlain, type ScalarValue } from '../yaml/read/resolve.js';
import { SkimmedMapping } from '../yaml/read/skimming-parser.js';
import type { Opened, Piece, TreeView } from '../yaml/write/writer.js';
import type { BuildContext } from './context.js';
import { checkKeys } from './resource/non-string-keys.js';
import { printedText, rewrittenValue } from './resource/round-trip.js';

/** A node as plain data, with the values that `kustomize build` would print. `inFlow` is true inside `[…]` or `{…}`. */
export function dataOf(node: YamlNode, context: BuildContext, inFlow: boolean = false): Json {
  if (node.type === 'scalar') return printedValue(node, inFlow, context);
  const within = inFlow || node.flow;
  if (node.type === 'sequence') return node.items.map((item) => dataOf(item, context, within));
  checkKeys(node, context);
  const object: JsonObject = {};
  node.entries.forEach((value, key) => setOwn(object, key, dataOf(value, context, within)));
  return object;
}

/** Lets the YAML writer print nodes directly, with the same values that `dataOf` gives. */
export function printedView(context: BuildContext, keepsQuotes: boolean): TreeView<YamlNode> {
  return {
    open(node, parent): Opened<YamlNode> {
      const inFlow = isFlow(parent);
      if (node.type === 'scalar') return printedValue(node, inFlow, context);
      node.flow ||= inFlow;
      if (node.type === 'sequence') return node.items;
      if (node.nonStringKeys !== undefined) checkKeys(node, context);
      return node.entries;
    },
    asWritten(node, indent, parent): readonly Piece<YamlNode>[] | undefined {
      if (node instanceof LiteralBlock) return node.asWritten(indent);
      return node instanceof SkimmedMapping && !isFlow(parent) ? node.asWritten(indent) : undefined;
    },
    quotesOf: keepsQuotes ? authoredQuotes : undefined,
  };
}

function isFlow(node: YamlNode | undefined): boolean {
  return node !== undefined && node.type !== 'scalar' && node.flow;
}

function printedValue(node: ScalarNode, inFlow: boolean, context: BuildContext): ScalarValue {
  // Fast path: kustomize's round trips (see round-trip.ts) change neither a literal block nor a plain word.
  if (node.tag === undefined && !inFlow) {
    if (node.style === 'literal') return node.text;
    if (node.style === 'plain' && node.text.charCodeAt(0) >= 0x41) return resolvePlain(node.text, 'kustomize');
  }
  const value = rewrittenValue(node, inFlow, context);
  return typeof value === 'string' ? printedText(value, node, context) : value;
}

function authoredQuotes(node: YamlNode): 'single' | 'double' | undefined {
  return node.type === 'scalar' && (node.authored === 'single' || node.authored === 'double')
    ? node.authored
    : undefined;
}
