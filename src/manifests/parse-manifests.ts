import { isManifestError } from '../core/errors.js';
import type { JsonObject } from '../core/json/data.js';
import type { FieldPath } from '../core/json/field-path.js';
import type { KubeObjectInput, Manifests } from '../core/object.js';
import { type SourceLocation, type Warning, warningAt, withFieldLocator } from '../core/source.js';
import { isMisspelling } from '../core/suggest.js';
import { decodeText } from '../core/text.js';
import { descend } from '../yaml/find-node.js';
import { errorAt, locate, type MappingNode, type YamlNode } from '../yaml/nodes.js';
import { readDocuments, type ReadOptions, toData } from '../yaml/parse.js';
import type { RepeatedKey } from '../yaml/read/cursor.js';
import { resolveScalar } from '../yaml/read/resolve.js';
import { warningsOfRepeats } from './joined-objects.js';

type OnFault = ReadOptions['onFault'];

/**
 * Reads the objects in YAML or JSON, as `kubectl apply -f` would. Empty documents are skipped, and a `List` gives its
 * items. Anything that is not a named object of some kind is a `ManifestError`.
 */
export function parseManifests(input: string | Uint8Array, { file }: { file?: string | undefined } = {}): Manifests {
  return parseObjects(input, file, undefined);
}

/**
 * As `parseManifests`. With `onFault`, a malformed document or item of a list goes there, and the others are still read.
 * An object whose metadata is malformed is then among the result, for `check` to judge.
 */
export function parseObjects(input: string | Uint8Array, file: string | undefined, onFault: OnFault): Manifests {
  const manifests: Manifests = { objects: [], sources: [], warnings: [] };
  const text = typeof input === 'string' ? input : decodeText(input, file);
  // kubectl adds a final line break if the file has none. That changes a block scalar at the end, such as a PEM key.
  const whole = /[\n\r]/.test(text.slice(-1)) ? text : `${text}\n`;
  const onWarning = (warning: Warning): number => manifests.warnings.push(warning);
  // The nodes take far more memory than the text, so they are dropped, and parsed again if a field's place is asked for.
  let reread: MappingNode[] | undefined;
  let count = 0;
  for (const { node, apiVersion, kind } of objectsIn(whole, { file, onWarning, onFault })) {
    const index = count++;
    const locateField = (path: FieldPath): SourceLocation => {
      reread ??= Array.from(objectsIn(whole, { file, onFault: onFault && ((): void => {}) }), (each) => each.node);
      return locate(descend(reread[index]!, path).nodes.at(-1)!);
    };
    try {
      manifests.objects.push({ ...(toData(node, 'kubectl') as JsonObject), apiVersion, kind } as KubeObjectInput);
      manifests.sources.push(withFieldLocator(locate(node), locateField));
    } catch (error) {
      reportOrThrow(error, onFault);
    }
  }
  return manifests;
}

interface ObjectType {
  apiVersion: string;
  kind: string;
}

type Objects = Generator<ObjectType & { node: MappingNode }>;

function* objectsIn(text: string, options: ReadOptions): Objects {
  const repeats: RepeatedKey[] = [];
  const warnOfRepeats = (document?: YamlNode): void => {
    for (const warning of warningsOfRepeats(repeats.splice(0), document)) options.onWarning?.(warning);
  };
  for (const document of readDocuments(text, { ...options, onRepeatedKey: (repeat) => repeats.push(repeat) })) {
    warnOfRepeats(document);
    yield* reporting(options.onFault, objectsOfDocument(document, options));
  }
  warnOfRepeats();
}

function* objectsOfDocument(document: YamlNode, options: ReadOptions): Objects {
  if (!isNull(document)) yield* unwrap(document, options);
}

function* reporting(onFault: OnFault, objects: Objects): Objects {
  try {
    yield* objects;
  } catch (error) {
    reportOrThrow(error, onFault);
  }
}

function reportOrThrow(error: unknown, onFault: OnFault): void {
  if (onFault === undefined || !isManifestError(error)) throw error;
  onFault(error);
}

/** Gives an object, or a list's items. `implied` is the type for the items of a typed list, such as `PodList`. */
function* unwrap(node: YamlNode, options: ReadOptions, implied?: ObjectType): Objects {
  const { onFault, onWarning } = options;
  if (node.type !== 'mapping') {
    throw errorAt(
      node,
      `expected an object with apiVersion and kind, but found ${node.type === 'scalar' ? 'text' : 'a list'}`,
    );
  }
  const kind = textField(node, 'kind') ?? implied?.kind;
  const apiVersion = textField(node, 'apiVersion') ?? implied?.apiVersion;
  if (kind === undefined) throw errorAt(node, `this object has no kind${misspeltKeyOf(node, 'kind')}`);
  if (apiVersion === undefined)
    throw errorAt(node, `this ${kind} has no apiVersion${misspeltKeyOf(node, 'apiVersion')}`);

  const items = kind.endsWith('List') ? node.entries.get('items') : undefined;
  if (items !== undefined) {
    if (mayBeCustomObject(node, apiVersion)) {
      const problem = `this ${kind} has a name, but is read as a list, as kubectl reads it: only its items are kept`;
      onWarning?.(warningAt(problem, locate(node)));
    }
    if (isNull(items)) return;
    if (items.type !== 'sequence') throw errorAt(items, `the items of a ${kind} must be a list`);
    const itemKind = kind === 'List' ? undefined : { apiVersion, kind: kind.slice(0, -'List'.length) };
    for (const item of items.items) yield* reporting(onFault, unwrap(item, options, itemKind));
    return;
  }

  if (apiVersion.startsWith('kustomize.config.k8s.io/'))
    throw errorAt(node, `a ${kind} is not a manifest; build its folder, as -k does`);
  if (onFault === undefined) checkMetadata(node, kind);
  yield { node, apiVersion, kind };
}

/** The end of a message that names the key which was probably meant to be `field`, or `''`. */
function misspeltKeyOf(object: MappingNode, field: string): string {
  const key = [...object.entries.keys()].find((each) => isMisspelling(each, field));
  return key === undefined ? '' : `; write ${JSON.stringify(key)} as "${field}"`;
}

/** A custom kind may be called `AllowList`. A list needs no name, and only a group with a dot can be a CRD's. */
function mayBeCustomObject(list: MappingNode, apiVersion: string): boolean {
  const metadata = list.entries.get('metadata');
  return metadata?.type === 'mapping' && metadata.entries.has('name') && apiVersion.includes('.');
}

function checkMetadata(object: MappingNode, kind: string): void {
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
