// Names the step behind a write: the field of a kustomization, such as `patches`, under which its cause was written or
// through which its file was read.
import type { Place, YamlNode } from '../../yaml/nodes.js';
import type { SourceText } from '../../yaml/read/source-text.js';

/** For a kustomization's text, its parsed document. For a text that belongs to one step as a whole, that step. */
const steps = new WeakMap<SourceText, YamlNode | string>();

export function noteKustomization(document: YamlNode): void {
  steps.set(document.source, document);
}

export function noteStep(source: SourceText, step: string): void {
  steps.set(source, step);
}

export function stepAt({ source, offset }: Place): string {
  const known = steps.get(source);
  if (typeof known === 'string') return known;
  if (known?.type !== 'mapping') return source.origin === undefined ? 'resources' : stepAt(source.origin.entry);
  const begun = [...known.entries].filter(([, value]) => value.offset <= offset);
  return begun.sort(([, a], [, b]) => b.offset - a.offset)[0]?.[0] ?? 'resources';
}
