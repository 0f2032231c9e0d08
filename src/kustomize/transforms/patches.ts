import { decodeText } from '../../core/text.js';
import { errorAt, locate, type Place, type YamlNode } from '../../yaml/nodes.js';
import type { Located } from '../config/decode.js';
import type { PatchConfig } from '../config/shapes.js';
import type { LoadedFile, Root } from '../loader/loader.js';
import { toResources } from '../loader/read-resources.js';
import { ResourceSelector } from '../resource/select.js';
import { patchSelected } from './json-patches.js';
import { makeMetadataText, mergeByName, mergeIntoSelected } from './merge-patches.js';
import type { Transform } from './transform.js';

/** One item of `patches`: a list of operations, or objects to merge. */
export async function applyPatch(config: PatchConfig, root: Root): Promise<Transform> {
  const { target, options, place } = config;
  const file = await fileOf({ ...config, patch: { ...config.patch, text: config.patch.text.trim() } }, root);
  const operations = readOperations(file, root);
  const selector = target && (await ResourceSelector.compile(target));
  if (operations !== undefined) {
    if (selector === undefined) throw errorAt(place, 'a JSON patch needs a "target"');
    return patchSelected(operations, selector, { remembersIds: true }, root.context);
  }

  const patches = toResources(root.parse(file, 'kustomize'), root.context);
  const allowed = { name: options.get('allowNameChange') === true, kind: options.get('allowKindChange') === true };
  if (selector === undefined || patches.length === 0) return mergeByName(patches, allowed, root.context);
  if (patches.length > 1) throw errorAt(place, 'a patch with a "target" must be one document');
  return mergeIntoSelected(patches[0]!, selector, allowed, root.context);
}

/** One item of `patchesJson6902`. */
export async function applyLegacyJsonPatch(config: Omit<PatchConfig, 'options'>, root: Root): Promise<Transform> {
  const { target, place } = config;
  if (!target?.name) throw errorAt(place, 'this patch needs a "target" with a "name"');
  const operations = readOperations(await fileOf(config, root), root);
  if (!operations?.length) throw errorAt(place, 'this patch must be a list of operations');
  return patchSelected(operations, await ResourceSelector.compile(target), { remembersIds: false }, root.context);
}

/** All of `patchesStrategicMerge`. Each entry is the path of a file, or the text of a patch. */
export async function applyLegacyMergePatches(
  entries: readonly Located[],
  place: Place,
  root: Root,
): Promise<Transform> {
  const documents: YamlNode[][] = [];
  for (const entry of entries)
    documents.push(root.parse(isInline(entry, root) ? inlineFile(entry) : await root.readFile(entry), 'kustomize'));
  const patches = documents.flatMap((each) => toResources(each, root.context));
  if (patches.length === 0) throw errorAt(entries[0]?.place ?? place, 'these patches are empty');
  for (const patch of patches) makeMetadataText(patch, root.context);
  return mergeByName(patches, { name: false, kind: false }, root.context);
}

/** Whether an entry that may be a path or YAML is YAML. */
export function isInline({ text }: Located, root: Root): boolean {
  return /:\s|^\s*\{/.test(text) && root.typeOf(text) === undefined;
}

/** Text inside a kustomization. A block's text starts on the line after its key. */
export function inlineFile({ text, place }: Located): LoadedFile {
  const { file = '', line } = locate(place);
  if (line === undefined) return { file: `${file} (inline)`, content: text };
  return { file, content: text, firstLine: 'style' in place && place.style === 'literal' ? line + 1 : line };
}

/** The items of a patch that is a list. kustomize takes a text that starts with a bracket for JSON, and never for YAML. */
function readOperations(file: LoadedFile, root: Root): YamlNode[] | undefined {
  const [list] = root.parse(file, 'kubectl');
  if (list?.type !== 'sequence') return undefined;
  const text = typeof file.content === 'string' ? file.content : decodeText(file.content, file.file);
  try {
    if (text.startsWith('[')) JSON.parse(text);
  } catch {
    throw errorAt(list, 'a patch that starts with "[" must be strict JSON; or write it as a YAML list, with dashes');
  }
  return list.items;
}

function fileOf({ path, patch, place }: Omit<PatchConfig, 'options'>, root: Root): Promise<LoadedFile> | LoadedFile {
  if ((path === '') === (patch.text === ''))
    throw errorAt(place, 'a patch needs either "path" or its text, and not both');
  return path === '' ? inlineFile(patch) : root.readFile({ text: path, place });
}
