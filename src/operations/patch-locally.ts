// `kubectl patch --local`, which is also what `--dry-run=client` prints.
import type { Patch } from '../client/options.js';
import { formatOf } from '../client/verbs/patch-format.js';
import { KeelsonError } from '../core/errors.js';
import { isJsonObject } from '../core/json/data.js';
import { splitApiVersion } from '../core/kind.js';
import type { KubeObjectInput, ReadonlyInput } from '../core/object.js';
import { applyStrategicPatch } from '../patch/apply-strategic-patch.js';
import { applyJsonPatchAsServer } from '../patch/json-patch.js';
import { applyMergePatch } from '../patch/merge-patch.js';
import { builtInMergeRulesOf, isBuiltInGroup, metadataMergeRules } from '../schema/built-in.js';

/**
 * What a patch makes of an object, with no cluster. A strategic patch merges lists by the built-in kinds' merge keys, as
 * the server does, so it tells ports apart by their number alone. A JSON patch follows the server too, which is looser than RFC 6902 and `applyJsonPatch`.
 *
 * @example
 * patchLocally(deployment, { strategic: { spec: { template: { spec: { containers: [{ name: 'app', image }] } } } } });
 */
export function patchLocally(object: ReadonlyInput, patch: Patch): KubeObjectInput {
  const format = formatOf(patch);
  if (format === 'json') {
    const patched = applyJsonPatchAsServer(object, patch.json!);
    if (!isJsonObject(patched)) throw new KeelsonError('this JSON patch must leave the object a mapping');
    return patched as KubeObjectInput;
  }
  if (format === 'merge') return applyMergePatch(object, patch.merge) as KubeObjectInput;
  if (!isBuiltInGroup(splitApiVersion(object.apiVersion).group))
    throw new KeelsonError(`a ${object.kind} takes no strategic patch; use merge or json`);
  // Of a built-in kind that has been removed, or is newer than the schemas, only the metadata's rules are known.
  const rules = builtInMergeRulesOf(object) ?? metadataMergeRules();
  return applyStrategicPatch(object, patch.strategic, rules) as KubeObjectInput;
}
