import { cloneNode, errorAt, type MappingNode, type YamlNode } from '../../yaml/nodes.js';
import { parseDocuments } from '../../yaml/parse.js';
import type { Located } from '../config/decode.js';
import type { PatchConfig } from '../config/shapes.js';
import type { BuildContext } from '../context.js';
import { describeIdentity, sameIdentity } from '../identity.js';
import { strategicMerge } from '../merge/strategic-merge.js';
import { toResources } from '../read-resources.js';
import { checkDistinct, type Resource } from '../resource.js';
import type { Root } from '../root.js';
import { ResourceSelector } from '../select.js';
import { setString } from '../tree.js';
import type { Transform } from './transform.js';

/** One item of `patches`. */
export function applyPatch({ path, patch, target, options, place }: PatchConfig, root: Root): Transform {
  const { context } = root;
  if ((path === '') === (patch.text.trim() === ''))
    throw errorAt(place, 'a patch needs either "path" or "patch", and not both');
  const documents = path === '' ? inlineDocuments(patch) : root.readDocuments({ text: path, place }, 'kustomize');
  if (documents[0]?.type === 'sequence') throw errorAt(place, 'keelson does not support JSON patches in a build');
  const patches = toResources(documents, context);
  const allowed = { name: options.get('allowNameChange') === true, kind: options.get('allowKindChange') === true };
  if (target === undefined) return (resources) => mergeByName(resources, patches, allowed, context);

  if (patches.length > 1) throw errorAt(place, 'a patch with a target must be one document');
  return async (resources) => {
    const selector = await ResourceSelector.compile(target);
    const selected = resources.filter((resource) => selector.targets(resource));
    for (const each of patches) mergeInto(resources, selected, each, allowed, context);
  };
}

/** One item of `patchesStrategicMerge`: the path of a file, or the text of a patch. */
export function applyLegacyPatch(entry: Located, root: Root): Transform {
  const isInline = /:\s|^\s*\{/.test(entry.text) && root.typeOf(entry.text) === undefined;
  const patches = toResources(isInline ? inlineDocuments(entry) : root.readDocuments(entry, 'kustomize'), root.context);
  return (resources) => mergeByName(resources, patches, { name: false, kind: false }, root.context);
}

function inlineDocuments({ text, place }: Located): YamlNode[] {
  const { file, line } = place.source.locate(place.offset);
  return parseDocuments(text.trim(), {
    file: `${file}${line === undefined ? '' : `:${line}`} (patch)`,
    dialect: 'kustomize',
  });
}

/** Whether a patch may change these. */
interface Allowed {
  name: boolean;
  kind: boolean;
}

function mergeByName(resources: Resource[], patches: Resource[], allowed: Allowed, context: BuildContext): void {
  for (const patch of patches) {
    const wanted = patch.id;
    const namesakes = resources.filter((resource) => resource.hasHadName((name) => name === wanted.name));
    const found = namesakes.filter((resource) => resource.allIds.some((id) => sameIdentity(id, wanted)));
    if (found.length !== 1) {
      const near = (found.length > 0 ? found : namesakes).slice(0, 3).join(', ');
      const problem = found.length > 0 ? 'matches several objects' : 'matches no object';
      throw errorAt(
        patch.place,
        `the patch for ${describeIdentity(wanted)} ${problem}${near === '' ? '' : `; the build has ${near}`}`,
      );
    }
    mergeInto(resources, found, patch, allowed, context);
  }
}

function mergeInto(
  resources: Resource[],
  targets: Resource[],
  patch: Resource,
  allowed: Allowed,
  context: BuildContext,
): void {
  const deleted = new Set<Resource>();
  for (const target of targets) {
    const { apiVersion, kind, name, namespace } = target;
    if (allowed.name || allowed.kind) target.rememberId();
    const copy = cloneNode(patch.node);
    if (apiVersion === '') copy.entries.delete('apiVersion');
    else setString(copy, 'apiVersion', apiVersion);

    const merged = strategicMerge(target.node, copy, undefined, context) as MappingNode | undefined;
    if (merged === undefined) {
      deleted.add(target);
      continue;
    }
    target.node = merged;
    if (!allowed.kind) setString(merged, 'kind', kind);
    if (!allowed.name) setString(target.metadata, 'name', name);
    if (namespace === '') target.metadata.entries.delete('namespace');
    else setString(target.metadata, 'namespace', namespace);
  }

  if (deleted.size > 0) {
    let kept = 0;
    for (const resource of resources) if (!deleted.has(resource)) resources[kept++] = resource;
    resources.length = kept;
  }
  if (allowed.name || allowed.kind) checkDistinct(resources, patch.place);
}
