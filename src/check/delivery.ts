// What an object tells of its way to the cluster.
import { isJsonObject } from '../core/json/data.js';
import { valueAt } from '../core/json/field-path.js';
import type { KubeObjectInput } from '../core/object.js';

const HOOKS = ['argocd.argoproj.io/hook', 'helm.sh/hook'];
const ARGO_CD_OPTIONS = 'argocd.argoproj.io/sync-options';
const FLUX_FORCE = 'kustomize.toolkit.fluxcd.io/force';

/** Whether the object was read from a server, and so is no mere manifest. */
export function isStored({ metadata }: KubeObjectInput): boolean {
  return Boolean(valueAt(metadata, ['uid']));
}

/** Whether Argo CD, Helm or Flux deletes the object and creates it again, where an update would be refused. */
export function isRecreated({ metadata }: KubeObjectInput): boolean {
  const textOf = (...path: string[]): string => {
    const value = valueAt(metadata, path);
    return typeof value === 'string' ? value : '';
  };
  return (
    HOOKS.some((key) => textOf('annotations', key) !== '') ||
    textOf('annotations', ARGO_CD_OPTIONS)
      .split(',')
      .some((option) => option.trim() === 'Force=true') ||
    ['annotations', 'labels'].some((map) => textOf(map, FLUX_FORCE).toLowerCase() === 'enabled')
  );
}

/** Whether SOPS has encrypted the object. The server gets it only once something has decrypted it. */
export function isEncrypted(object: KubeObjectInput): boolean {
  const sops = valueAt(object, ['sops']);
  return isJsonObject(sops) && ('mac' in sops || 'version' in sops);
}
