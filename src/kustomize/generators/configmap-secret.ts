// kustomize's `ConfigMapGenerator` and `SecretGenerator`.
import { errorAt, type MappingNode } from '../../yaml/nodes.js';
import type { GeneratorConfig, GeneratorOptions } from '../config/shapes.js';
import type { Loader } from '../loader/loader.js';
import type { ResetField } from '../losses/generator-merge.js';
import { noteUnquotedKey } from '../resource/non-string-keys.js';
import { Resource } from '../resource/resource.js';
import { emptyNode, ensureMapping, plainNode, setString, stringInPlaceOf, stringNode } from '../resource/tree.js';
import type { Generator } from './generator.js';
import { readKeyValues } from './key-values.js';

/** kustomize wraps base64 at this length, and the line breaks count towards the name's hash. */
const BASE64_LINE = 70;
const BEHAVIORS = ['create', 'merge', 'replace'];

/** The generator for one item of `configMapGenerator` or `secretGenerator`. `shared` is `generatorOptions`. */
export function generateConfigMapOrSecret(
  kind: 'ConfigMap' | 'Secret',
  config: GeneratorConfig,
  shared: GeneratorOptions | undefined,
  loader: Loader,
): Generator {
  const { name, namespace, behavior, place, placeOf } = config;
  const options = [shared, config.options].filter((each) => each !== undefined);
  return async () => {
    if (name === '') throw errorAt(place, `a generated ${kind} needs a name`);
    if (behavior.text !== '' && !BEHAVIORS.includes(behavior.text)) {
      loader.context.warn(
        behavior.place,
        'this behavior is none of create, merge and replace, so as in kustomize it means create',
      );
    }
    const node = emptyNode('mapping', place) as MappingNode;
    const resource = new Resource(node, loader.context);
    setString(node, 'apiVersion', 'v1', place);
    setString(node, 'kind', kind, place);
    setString(resource.metadata, 'name', name, placeOf('name'));
    if (namespace !== '') setString(resource.metadata, 'namespace', namespace, placeOf('namespace'));
    if (kind === 'Secret') {
      setString(node, 'type', config.type?.text || 'Opaque', config.type?.place ?? place);
      ensureMapping(node, 'data');
    }

    for (const [key, pair] of await readKeyValues(kind, config, loader)) {
      const text = kind === 'Secret' ? undefined : asText(pair.value);
      const field = kind === 'ConfigMap' && text === undefined ? 'binaryData' : 'data';
      const value = stringNode(text ?? toBase64(pair.value), pair.place);
      if (text !== undefined) value.authored = pair.quotes ?? 'plain';
      ensureMapping(node, field).entries.set(key, value);
      noteUnquotedKey(ensureMapping(node, field), key, pair.place);
    }
    for (const field of ['labels', 'annotations'] as const) {
      for (const [key, value] of options.flatMap((each) => [...each[field]])) {
        noteUnquotedKey(ensureMapping(resource.metadata, field), key, value.place);
        const quoted = Object.assign(stringInPlaceOf(value.text, value.place), { style: 'single' });
        ensureMapping(resource.metadata, field).entries.set(key, quoted);
      }
    }
    const freezing = options.findLast(({ immutable }) => immutable);
    if (freezing !== undefined) node.entries.set('immutable', plainNode('true', freezing.placeOf('immutable')));
    resource.behavior = BEHAVIORS.includes(behavior.text) ? behavior.text : 'unspecified';
    resource.needsHash = !options.some(({ disableNameSuffixHash }) => disableNameSuffixHash);
    resource.stringifyAnnotations();
    const named: ResetField[] = config.type?.text ? ['type'] : [];
    if (options.some((each) => each.placeOf('immutable') !== each.place)) named.push('immutable');
    return [{ resource, behavior: behavior.text, named }];
  };
}

/** Decodes a file, byte order mark included. Returns `undefined` if it is not UTF-8, and so belongs in `binaryData`. */
function asText(value: string | Uint8Array): string | undefined {
  try {
    return typeof value === 'string' ? value : new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(value);
  } catch {
    return undefined;
  }
}

function toBase64(value: string | Uint8Array): string {
  const bytes = typeof value === 'string' ? new TextEncoder().encode(value) : value;
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return base64.length < BASE64_LINE ? base64 : base64.replace(new RegExp(`.{1,${BASE64_LINE}}`, 'g'), '$&\n');
}
