import { type ApiError, KeelsonError } from '../../core/errors.js';
import { didYouMean } from '../../core/suggest.js';
import type { ApiResource } from '../client.js';
import { reworded } from '../requests/api-error.js';
import type { Target } from '../requests/paths.js';

/** The kinds that have no path of their own, and are sent to the object of their name. */
const PARENTS = new Map([
  ['policy/v1 Eviction', { apiVersion: 'v1', kind: 'Pod', subresource: 'eviction' }],
  ['authentication.k8s.io/v1 TokenRequest', { apiVersion: 'v1', kind: 'ServiceAccount', subresource: 'token' }],
]);

export function parentOf({ apiVersion, kind, metadata = {} }: Target): (Target & { subresource: string }) | undefined {
  const parent = PARENTS.get(`${apiVersion} ${kind}`);
  return parent && { ...parent, metadata };
}

const STREAMS = new Set(['log', 'exec', 'attach', 'portforward', 'proxy']);

/** Refuses a subresource that is no object, or that cannot take the whole of its parent. */
export function checkSubresource(subresource: string | undefined, sendsParent: boolean): void {
  if (STREAMS.has(subresource ?? '')) {
    const hint = subresource === 'proxy' ? 'request and stream can read it' : 'keelson/pods has a function for it';
    throw new KeelsonError(`the ${subresource} subresource is no object; ${hint}`);
  }
  if (subresource === 'scale' && sendsParent) {
    throw new KeelsonError("to set a scale, patch or update the object that it belongs to, with subresource: 'scale'");
  }
}

/** The server's answer for a missing path, with the subresource named if that is what is missing. */
export function explainMissing(error: ApiError, { kind, subresources }: ApiResource, subresource?: string): ApiError {
  if (subresource === undefined || subresources.includes(subresource)) return error;
  const message = `a ${kind} has no subresource ${JSON.stringify(subresource)}${didYouMean(subresource, subresources)}`;
  return reworded(error, message);
}
