import type { Client } from '../../client/client.js';
import { findCrd } from '../../client/discovery/find-crd.js';
import { isApiError } from '../../core/errors.js';
import type { Kind } from '../../core/kind.js';
import { crdVersionsOf } from '../../schema/crd.js';
import { isTransient } from '../transient.js';

/**
 * A new custom object has no conditions, and many never get any. One whose CRD shows the Ready condition in
 * `kubectl get` will get it, so it must not pass for ready before its controller has seen it. For a user who may not
 * read the CRD, the answer is no. An outage is thrown, since it gives no answer.
 */
export async function getsReadyCondition(kube: Client, kind: Kind, signal: AbortSignal): Promise<boolean> {
  const crd = await findCrd(kube, kind, signal).catch((error: unknown) => {
    if (!isApiError(error) || isTransient(error)) throw error;
  });
  const versions = crd ? crdVersionsOf(crd) : [];
  const columns = versions.find(({ name }) => kind.apiVersion.endsWith(`/${name}`))?.additionalPrinterColumns ?? [];
  return columns.some(({ jsonPath }) => /conditions\[\?\(@\.type ?== ?["']Ready["']\)\]/.test(jsonPath));
}
