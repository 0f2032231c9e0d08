import { cloneNode, errorAt, type Place, type ScalarNode, type YamlNode } from '../../yaml/nodes.js';
import { parseInteger, resolvePlain } from '../../yaml/resolve.js';
import { type FieldOptions, replacement, type ReplacementConfig, type ReplacementTarget } from '../config/shapes.js';
import { type Field, lookUp, TargetPath } from '../field-path.js';
import { describeIdentity, matchesGvk } from '../identity.js';
import type { Resource } from '../resource.js';
import type { Root } from '../root.js';
import { ResourceSelector } from '../select.js';
import { describeType, isEmptyCollection, plainNode, present, textOf } from '../tree.js';
import type { Transform } from './transform.js';

const DEFAULT_PATH = 'metadata.name';

/** `replacements`. */
export function applyReplacements(configs: readonly ReplacementConfig[], root: Root): Transform {
  const replacements = configs.flatMap((config) => (config.path === '' ? [config] : readFrom(config, root)));
  return async (resources) => {
    for (const { source, sourceValue, targets, place } of replacements) {
      if ((source === undefined) === (sourceValue === undefined) || targets === undefined) {
        throw errorAt(place, 'a replacement needs "targets", and either "source" or "sourceValue"');
      }
      const value = source === undefined ? plainNode(sourceValue!, place) : valueOf(source, resources);
      for (const target of targets) await copyTo(target, value, resources);
    }
  };
}

/** A file holds one replacement, or a list of them. */
function readFrom({ path, source, targets, place }: ReplacementConfig, root: Root): ReplacementConfig[] {
  if (source !== undefined || targets !== undefined)
    throw errorAt(place, 'a replacement with a "path" can have nothing else');
  const [document] = root.readDocuments({ text: path, place }, 'kubectl');
  return (document?.type === 'sequence' ? document.items : [document]).map((node) =>
    replacement(node, 'a replacement', place),
  );
}

function valueOf(source: NonNullable<ReplacementConfig['source']>, resources: Resource[]): YamlNode {
  const { name, namespace, fieldPath, options, place } = source;
  const found = resources.filter(
    (resource) =>
      resource.hasHadName((each) => name === '' || each === name) &&
      resource.allIds.some(
        (id) =>
          (name === '' || id.name === name) &&
          (namespace === '' || id.namespace === namespace) &&
          matchesGvk(source, id),
      ),
  );
  if (found.length !== 1) {
    const problem = found.length === 0 ? 'no object' : `several objects: ${found.slice(0, 3).join(', ')}`;
    throw errorAt(place, `the source ${describeIdentity(source)} matches ${problem}`);
  }

  const path = fieldPath || DEFAULT_PATH;
  const value = present(lookUp(found[0]!.node, { text: path, place }));
  if (value === undefined || isEmptyCollection(value))
    throw errorAt(place, `${found[0]!.toString()} has nothing at ${path}`);
  if (options.delimiter === '') return value;
  const parts = partsOf(value, options);
  const part = parts[options.index];
  if (part === undefined)
    throw errorAt(options.place, `index ${options.index} is outside the ${parts.length} parts of ${path}`);
  return plainNode(part, value);
}

async function copyTo(
  { select, reject, fieldPaths, options, place }: ReplacementTarget,
  value: YamlNode,
  resources: Resource[],
): Promise<void> {
  if (select === undefined) throw errorAt(place, 'a target needs "select"');
  const selector = await ResourceSelector.compile(select);
  const rejectors = await Promise.all(reject.map((each) => ResourceSelector.compile(each)));
  const paths = fieldPaths.length > 0 ? fieldPaths : [{ text: DEFAULT_PATH, place }];

  for (const resource of resources) {
    if (!selector.selects(resource) || rejectors.some((rejector) => rejector.rejects(resource))) continue;
    for (const path of paths) {
      const fields = (await TargetPath.compile(path)).find(resource.node, options.create ? value.type : undefined);
      if (fields.length === 0) {
        const hint = options.create ? '' : '; to add it, set options.create';
        throw errorAt(path.place, `${resource.toString()} has no field ${path.text}${hint}`);
      }
      for (const field of fields) write(field, value, options, path.place);
    }
  }
}

/** A scalar takes only the new text, and keeps its type. */
function write(field: Field, value: YamlNode, options: FieldOptions, cause: Place): void {
  const { node } = field;
  let text = textOf(value);
  if (options.delimiter !== '') {
    const parts = partsOf(node, options);
    parts.splice(Math.max(options.index, 0), options.index < 0 ? 0 : 1, text.trim());
    text = parts.join(options.delimiter);
  }
  if (node.type !== 'scalar') return field.replace(cloneNode(value));
  node.tag = node.tag === '' ? undefined : (node.tag ?? impliedTag(node));
  node.text = text;
  // If the text does not fit the type, the error is about the replacement.
  node.source = cause.source;
  node.offset = cause.offset;
}

function impliedTag({ text, style }: ScalarNode): string {
  const value = style === 'plain' ? resolvePlain(text, 'kustomize') : text;
  if (typeof value === 'string') return '!!str';
  if (typeof value === 'boolean') return '!!bool';
  return value === null ? '!!null' : parseInteger(text) === undefined ? '!!float' : '!!int';
}

function partsOf(node: YamlNode, { delimiter, place }: FieldOptions): string[] {
  if (node.type !== 'scalar') throw errorAt(place, `a delimiter splits text, but this field is ${describeType(node)}`);
  return node.text.split(delimiter);
}
