import { type ApiError, KeelsonError } from '../../core/errors.js';
import { didYouMean } from '../../core/suggest.js';
import type { ApiResource } from '../client.js';
import { reworded } from '../requests/api-error.js';
import type { Target } from '../requests/paths.js';

/** Kinds that are created by a POST to a subresource of the object that has the same name. */
const PARENTS = new Map([
  ['policy/v1 Eviction', { apiVersion: 'v1', kind: 'Pod', subresource: 'eviction' }],
  ['authentication.k8s.io/v1 TokenRequest', { apiVersion: 'v1', kind: 'ServiceAccount', subresource: 'token' }],
]);

export function parentOf({ apiVersion, kind, metadata = {} }: Target): (Target & { subresource: string }) | undefined {
  const parent = PARENTS.get(`${apiVersion} ${kind}`);
  return parent && { ...parent, metadata };
}

const STREAMS = new Set(['log', 'exec', 'attach', 'portforward', 'proxy']);

/**
 * Refuses a streaming subresource, such as `log`. With `sendsParent`, when the body is the main object, it also refuses
 * `scale`, which takes a Scale.
 */
export function checkSubresource(subresource: string | undefined, sendsParent: boolean): void {
  if (STREAMS.has(subresource ?? '')) {
    const hint = subresource === 'proxy' ? 'request and stream can read it' : 'keelson/pods has a function for it';
    throw new KeelsonError(`the ${subresource} subresource is no object; ${hint}`);
  }
  if (subresource === 'scale' && sendsParent) {
    throw new KeelsonError("to set a scale, patch or update the object that it belongs to, with subresource: 'scale'");
  }
}

/** Rewords a 404 to name the subresource, if discovery says that the kind does not have it. */
export function explainMissing(error: ApiError, { kind, subresources }: ApiResource, subresource?: string): ApiError {
  if (subresource === undefined || subresources.includes(subresource)) return error;
  const message = `a ${kind} has no subresource ${JSON.stringify(subresource)}${didYouMean(subresource, subresources)}`;
  return reworded(error, message);
}
