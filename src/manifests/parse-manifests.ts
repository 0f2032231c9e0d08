import type { JsonObject } from '../core/json/data.js';
import type { KubeObjectInput, Manifests } from '../core/object.js';
import { decodeText } from '../core/text.js';
import { errorAt, locate, type MappingNode, type YamlNode } from '../yaml/nodes.js';
import { readDocuments, toData } from '../yaml/parse.js';
import { resolveScalar } from '../yaml/read/resolve.js';

/**
 * Reads the objects in YAML or JSON, as `kubectl apply -f` would. Empty documents are skipped, and a `List` gives its
 * items. Anything that is not a named object of some kind is a `ManifestError`.
 */
export function parseManifests(input: string | Uint8Array, { file }: { file?: string | undefined } = {}): Manifests {
  const manifests: Manifests = { objects: [], sources: [], warnings: [] };
  const text = typeof input === 'string' ? input : decodeText(input, file);
  // kubectl adds a final line break if the file has none. That changes a block scalar at the end, such as a PEM key.
  const whole = /[\n\r]/.test(text.slice(-1)) ? text : `${text}\n`;
  for (const document of readDocuments(whole, { file, onWarning: (warning) => manifests.warnings.push(warning) })) {
    if (!isNull(document)) collect(document, manifests);
  }
  return manifests;
}

/** Adds an object, or a list's items. `implied` is the type for the items of a typed list, such as `PodList`. */
function collect(node: YamlNode, into: Manifests, implied?: { apiVersion: string; kind: string }): void {
  if (node.type !== 'mapping') {
    throw errorAt(
      node,
      `expected an object with apiVersion and kind, but found ${node.type === 'scalar' ? 'text' : 'a list'}`,
    );
  }
  const kind = textField(node, 'kind') ?? implied?.kind;
  const apiVersion = textField(node, 'apiVersion') ?? implied?.apiVersion;
  if (kind === undefined) throw errorAt(node, 'this object has no kind');
  if (apiVersion === undefined) throw errorAt(node, `this ${kind} has no apiVersion`);

  const items = kind.endsWith('List') ? node.entries.get('items') : undefined;
  if (items !== undefined) {
    if (isNull(items)) return;
    if (items.type !== 'sequence') throw errorAt(items, `the items of a ${kind} must be a list`);
    const itemKind = kind === 'List' ? undefined : { apiVersion, kind: kind.slice(0, -'List'.length) };
    for (const item of items.items) collect(item, into, itemKind);
    return;
  }

  checkMetadata(node, kind, apiVersion);
  into.objects.push({ ...(toData(node, 'kubectl') as JsonObject), apiVersion, kind } as KubeObjectInput);
  into.sources.push(locate(node));
}

function checkMetadata(object: MappingNode, kind: string, apiVersion: string): void {
  if (apiVersion.startsWith('kustomize.config.k8s.io/')) {
    throw errorAt(object, `a ${kind} is not a manifest; build its folder, as -k does`);
  }
  const metadata = object.entries.get('metadata');
  if (metadata?.type !== 'mapping') throw errorAt(object, `this ${kind} has no metadata.name`);
  textField(metadata, 'namespace');
  if (textField(metadata, 'name') === undefined && textField(metadata, 'generateName') === undefined) {
    throw errorAt(object, `this ${kind} has no metadata.name`);
  }
}

function textField(mapping: MappingNode, key: string): string | undefined {
  const node = mapping.entries.get(key);
  if (node === undefined || isNull(node)) return undefined;
  const value = node.type === 'scalar' ? resolveScalar(node, 'kubectl') : undefined;
  if (typeof value === 'string') return value || undefined;
  throw errorAt(
    node,
    `${key} must be a string${value === undefined ? '' : `; unquoted, this one is the ${typeof value} ${value}`}`,
  );
}

function isNull(node: YamlNode): boolean {
  return node.type === 'scalar' && resolveScalar(node, 'kubectl') === null;
}
