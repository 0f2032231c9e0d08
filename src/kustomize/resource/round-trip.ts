// kustomize writes an object out and reads it back at several points. These are the marks that such a trip leaves.
import { type Json, type JsonObject, setOwn } from '../../core/json/data.js';
import { cloneNode, errorAt, type Place, type ScalarNode, type YamlNode } from '../../yaml/nodes.js';
import { parse, toData } from '../../yaml/parse.js';
import type { ScalarValue } from '../../yaml/read/resolve.js';
import { asGoTimestamp } from '../../yaml/read/timestamp.js';
import { chooseStyle, fitsBlock } from '../../yaml/write/choose-style.js';
import { formatGoFloat } from '../../yaml/write/format-number.js';
import type { BuildContext } from '../context.js';

/** A scalar's value when its node is read as it stands. */
function decodedValue(node: ScalarNode, context: BuildContext): ScalarValue {
  const isPlainDate = node.style === 'plain' && !node.tag;
  const timestamp = isPlainDate || node.tag === '!!timestamp' ? asGoTimestamp(node.text) : undefined;
  if (timestamp === undefined) return toData(node, 'kustomize') as ScalarValue;
  return timestamp !== node.text && context.corrects('date', node) ? node.text : timestamp;
}

/** The same for a whole tree. With `place`, warnings name that and not the scalar's own. */
export function decodedData(node: YamlNode, context: BuildContext, place?: Place): Json {
  if (node.type === 'scalar') return decodedValue(place ? Object.assign(cloneNode(node), place) : node, context);
  if (node.type === 'sequence') return node.items.map((item) => decodedData(item, context, place));
  const object: JsonObject = {};
  node.entries.forEach((value, key) => setOwn(object, key, decodedData(value, context, place)));
  return object;
}

/** A scalar's value once kustomize has written it in its own style and read it again. */
export function rewrittenValue(node: ScalarNode, inFlow: boolean, context: BuildContext): ScalarValue {
  const { text, style, tag } = node;
  // Between brackets, it puts quotes around what is empty or holds a colon.
  if (inFlow && style === 'plain' && !tag && (text === '' || text.includes(':'))) return text;
  if (style === 'folded' && !inFlow && (tag === undefined || tag === '!!str') && fitsBlock(text)) {
    const refolded = refold(text);
    return refolded !== text && context.corrects('foldedText', node) ? text : refolded;
  }
  return decodedValue(node, context);
}

/**
 * A line break that follows an ordinary line is written twice, so that folding gives it back. Go should do that only
 * where the next line is ordinary too, but looks at the first line of the text instead.
 */
export function foldedLines(text: string): string {
  return /^\n*[^ \t\n]/.test(text) ? text.replace(/^[^ \t\n].*\n/gm, '$&\n') : text;
}

function refold(text: string): string {
  const chomping = !text.endsWith('\n') ? '-' : text === '\n' || text.endsWith('\n\n') ? '+' : '';
  return parse(`>2${chomping}\n${foldedLines(text).replace(/^(?=.)/gm, '  ')}`) as string;
}

/** What the last trip, from JSON to YAML, does to a text: that JSON holds these characters unescaped. */
export function printedText(text: string, node: YamlNode, context: BuildContext): string {
  if (!/[\x7f-\x9f\ufffe\uffff]/.test(text)) return text;
  if (/[\x7f-\x84\x86-\x9f\ufffe\uffff]/.test(text) && !context.corrects('controlCharacter', node)) {
    throw errorAt(node, 'kustomize cannot print the control character in this text');
  }
  if (!text.includes('\x85') || context.corrects('nextLine', node)) return text;
  return text.replace(/[ \x85]+/g, (run) => {
    const breaks = run.split('\x85').length - 1;
    return breaks === 0 ? run : '\n'.repeat(breaks - 1) || ' ';
  });
}

/** Respells a node in place as JSON: quoted strings, between brackets. The items of a `List` go through this. */
export function respellAsJson(node: YamlNode, context: BuildContext): void {
  if (node.type !== 'scalar') {
    node.flow = true;
    for (const part of partsOf(node)) respellAsJson(part, context);
    return;
  }
  const value = decodedValue(node, context);
  Object.assign(node, { text: String(value), style: typeof value === 'string' ? 'double' : 'plain', tag: undefined });
}

/**
 * Respells a node in place as Go writes plain data, in which every number is a float. An object that gets a JSON patch
 * goes through this. `valueOf` says how its scalars are read first.
 */
export function respellAsData(
  node: YamlNode,
  context: BuildContext,
  valueOf: (scalar: ScalarNode, inFlow: boolean) => ScalarValue,
  inFlow: boolean = false,
): void {
  if (node.type !== 'scalar') {
    for (const part of partsOf(node)) respellAsData(part, context, valueOf, inFlow || node.flow);
    node.flow = false;
    return;
  }
  const value = valueOf(node, inFlow);
  node.tag = undefined;
  node.style = typeof value === 'string' ? chooseStyle(value) : 'plain';
  if (typeof value === 'bigint') {
    const isRounded = String(Number(value)) !== String(value);
    node.text = isRounded && context.corrects('largeInteger', node) ? String(value) : formatGoFloat(Number(value));
  } else {
    node.text = typeof value === 'number' ? formatGoFloat(value) : String(value);
  }
}

function partsOf(node: Exclude<YamlNode, ScalarNode>): Iterable<YamlNode> {
  return node.type === 'sequence' ? node.items : node.entries.values();
}
