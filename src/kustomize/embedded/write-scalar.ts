// Prints a scalar as kyaml prints a node: in the node's own style if that style can hold the text, and never folded to
// a line width.
import type { ScalarNode, ScalarStyle } from '../../yaml/nodes.js';
import { fitsBlock } from '../../yaml/write/choose-style.js';
import { writeString } from '../../yaml/write/write-string.js';
import { foldedLines } from '../resource/round-trip.js';
import { plainNode, tagOf } from '../resource/tree.js';

export type Position = 'block' | 'flow' | 'key';

const NEEDS_DOUBLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]| \n|\n /;
const NOT_PLAIN = /^(?:[ #,[\]{}&*!|>'"%@`]|[?-](?: |$)|---|\.\.\.)|:(?: |$)| #| $|[\n\u2028\u2029]/;
const FLOW_SYNTAX = /[,?:[\]{}]/;

/** The tag that a scalar needs in order to keep its type, if any. A string needs none, since it gets quotes instead. */
export function neededTag(node: ScalarNode): string | undefined {
  if (node.text === '<<' && node.style === 'plain' && node.tag === undefined) return '!!merge';
  return node.tag && node.tag !== '!!str' && node.tag !== plainTag(node) ? node.tag : undefined;
}

/** Prints a scalar. Lines after the first start with `margin`, and a block scalar ends with a line break. */
export function writeScalar(node: ScalarNode, isTagged: boolean, position: Position, margin: string): string {
  const { text } = node;
  const style = styleOf(node, isTagged, position);
  if (style === 'plain') return text;
  if (style === 'double') return writeString(text, 'double', -Infinity, margin);
  if (style === 'single')
    return `'${text.replaceAll("'", "''").replace(/\n+/g, (breaks, at: number, all: string) => `\n${breaks}${at + breaks.length < all.length ? margin : ''}`)}'`;
  const literal = writeString(text, 'literal', 0, margin);
  if (style === 'literal') return text.endsWith('\n') ? literal : `${literal}\n`;
  const lines = foldedLines(text).replace(/^(?=.)/gm, margin);
  return `>${literal.slice(1, literal.indexOf('\n'))}\n${lines}${text.endsWith('\n') ? '' : '\n'}`;
}

function styleOf(node: ScalarNode, isTagged: boolean, position: Position): ScalarStyle {
  const { text } = node;
  let { style } = node;
  if (style === 'plain' && text.includes('\n')) style = 'literal';
  if (style === 'literal' || style === 'folded') return position === 'block' && fitsBlock(text) ? style : 'double';
  if (style === 'double' || NEEDS_DOUBLE.test(text) || (position === 'key' && text.includes('\n'))) return 'double';
  if (style === 'single') return style;
  if (!isTagged && node.tag === '!!str' && plainTag(node) !== '!!str') return 'double';
  if (text === '') return position === 'block' ? 'plain' : 'single';
  return NOT_PLAIN.test(text) || (position === 'flow' && FLOW_SYNTAX.test(text)) ? 'single' : 'plain';
}

function plainTag(node: ScalarNode): string {
  return tagOf(plainNode(node.text, node));
}
