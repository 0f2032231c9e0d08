import type { Client } from '../../client/client.js';
import { findDefinition } from '../../client/discovery/find-crd.js';
import { isApiError } from '../../core/errors.js';
import type { Kind } from '../../core/kind.js';

interface DefinitionSpec {
  versions: { name: string; additionalPrinterColumns?: { jsonPath: string }[] }[];
}

/**
 * A new custom object has no conditions, and many never get any. One whose definition shows the Ready condition in
 * `kubectl get` will get it, so it must not pass for ready before its controller has seen it. For a user who may not
 * read the definition, the answer is no.
 */
export async function getsReadyCondition(kube: Client, kind: Kind, signal: AbortSignal): Promise<boolean> {
  const definition = await findDefinition(kube, kind, signal).catch((error: unknown) => {
    if (!isApiError(error)) throw error;
  });
  const { versions = [] } = (definition?.['spec'] ?? {}) as Partial<DefinitionSpec>;
  const columns = versions.find(({ name }) => kind.apiVersion.endsWith(`/${name}`))?.additionalPrinterColumns ?? [];
  return columns.some(({ jsonPath }) => /conditions\[\?\(@\.type ?== ?["']Ready["']\)\]/.test(jsonPath));
}
