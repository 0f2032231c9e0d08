// Tells `check` which of several fields a build has written last, and where a value's quotes come from.
import type { FieldPath } from '../../core/json/field-path.js';
import type { FieldWrite } from '../../core/source.js';
import { descend } from '../../yaml/find-node.js';
import { locate, type Place, type YamlNode } from '../../yaml/nodes.js';
import type { SourceText } from '../../yaml/read/source-text.js';
import { stepAt } from './steps.js';
import { authored, removalOf } from './trace.js';

/** For the text of each kustomization, a number that grows in the order in which they have run their transformers. */
export type Layers = ReadonlyMap<SourceText, number>;

/** A place is at its field's key, if it has one. The group is the quote that the value starts with. */
const START_OF_VALUE = /(?:(?:"[^"\n]{1,200}"|[^\s:]{1,200}):\s*)?(["'])?/y;

export function lastWriteIn(root: YamlNode, path: FieldPath, layers: Layers): FieldWrite | undefined {
  const { nodes, rest } = descend(root, path);
  const place: Place | undefined = rest.length === 0 ? nodes.at(-1) : removalOf(root, path)?.cause;
  if (place === undefined) return undefined;
  let quoted: Place | undefined;
  for (let write = isQuoted(place) ? undefined : overwrittenBy(place); write; write = overwrittenBy(write))
    if (isQuoted(write)) quoted = write;
  return { layer: layerOf(place, layers), quotedAt: quoted && locate(authored(quoted)) };
}

function layerOf(place: Place, layers: Layers): number {
  if (['resources', 'bases'].includes(stepAt(place))) return 0;
  let { source } = place;
  while (!layers.has(source) && source.origin !== undefined) source = source.origin.entry.source;
  return layers.get(source) ?? 0;
}

function overwrittenBy({ earlier }: Place): Place | undefined {
  return earlier?.findLast(({ wasCopied }) => wasCopied !== true);
}

function isQuoted({ source, offset }: Place): boolean {
  START_OF_VALUE.lastIndex = offset;
  return START_OF_VALUE.exec(source.text)?.[1] !== undefined;
}
