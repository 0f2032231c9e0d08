import type { Patch } from '../client/options.js';
import { formatOf } from '../client/verbs/patch-format.js';
import { KeelsonError } from '../core/errors.js';
import { getOwn, isJsonObject } from '../core/json/data.js';
import type { KubeObjectInput, ReadonlyInput } from '../core/object.js';
import { BUILT_IN_KINDS, type MergeSchema } from '../kustomize/tables/built-in-kinds.js';
import { applyStrategicPatch } from '../patch/apply-strategic-patch.js';
import { applyJsonPatchAsServer } from '../patch/json-patch.js';
import { applyMergePatch } from '../patch/merge-patch.js';
import type { MergeRules } from '../schema/merge-rules.js';

/** The groups of Kubernetes itself. Others under k8s.io, such as the Gateway API's, are custom. */
const BUILT_IN_GROUP =
  /^[^.]*$|^(?:admissionregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io\//;

/**
 * What a patch makes of an object, with no cluster. A strategic patch merges lists as the server does, so it tells ports
 * apart by their number alone. A JSON patch follows the server too, which is looser than RFC 6902 and `applyJsonPatch`.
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
  const { apiVersion, kind } = object;
  if (!BUILT_IN_GROUP.test(apiVersion)) throw new KeelsonError(`a ${kind} takes no strategic patch; use merge or json`);
  const { merge: schema } = BUILT_IN_KINDS.get(`${apiVersion} ${kind}`) ?? BUILT_IN_KINDS.get('v1 ConfigMap')!;
  return applyStrategicPatch(object, patch.strategic, rulesOf(schema)) as KubeObjectInput;
}

function rulesOf({ mergeKeys, fields }: MergeSchema = {}): MergeRules {
  return {
    merge: mergeKeys !== undefined,
    mergeKey: mergeKeys?.[0],
    distinctBy: [],
    default: undefined,
    retainKeys: false,
    replace: false,
    field: (name) => rulesOf(getOwn(fields, name)),
  };
}
