// kustomize's `HashTransformer`.
import { isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import { nameSuffixFor } from '../../core/name-suffix.js';
import type { YamlNode } from '../../yaml/nodes.js';
import type { BuildContext } from '../context.js';
import { dataOf } from '../output.js';
import type { Transformer } from '../resource/resmap.js';
import type { Resource } from '../resource/resource.js';
import { rewrittenValue } from '../resource/round-trip.js';
import { setString, textOf } from '../resource/tree.js';

/**
 * Appends a hash of its content to each generated object's name, so that a change of content rolls out its workloads.
 */
export function addNameHashes(context: BuildContext): Transformer {
  return async (resources) => {
    for (const resource of resources.filter(({ needsHash }) => needsHash)) {
      const suffix = await nameSuffixFor(hashedContent(resource, context));
      resource.storePreviousId();
      // A generated object's own place is that of the generator that last added to it.
      setString(resource.metadata, 'name', `${resource.name}-${suffix}`, resource.node);
    }
  };
}

/**
 * The data that kustomize hashes. For a ConfigMap or a Secret, the name in it is always empty. That is a mistake in
 * kustomize, but every existing hash depends on it.
 */
function hashedContent({ kind, node }: Resource, context: BuildContext): Json {
  if (kind !== 'ConfigMap' && kind !== 'Secret') return dataOf(node, context);
  const field = (key: string): Json => {
    const value = node.entries.get(key);
    if (value?.type !== 'mapping') return textOf(value);
    // kustomize hashes before its final conversion to YAML, so `printedText` must not be applied to these strings.
    const read = (part: YamlNode): Json => {
      const data = part.type === 'scalar' ? rewrittenValue(part, value.flow, context) : dataOf(part, context);
      // kustomize hashes each number as a float.
      return typeof data === 'bigint' ? Number(data) : data;
    };
    return Object.fromEntries([...value.entries].map(([name, part]) => [name, read(part)]));
  };
  const content: JsonObject = { kind, name: '', data: field('data') };
  if (kind === 'Secret') content['type'] = field('type');
  const extra = kind === 'Secret' ? 'stringData' : 'binaryData';
  if (isJsonObject(field(extra))) content[extra] = field(extra);
  return content;
}
