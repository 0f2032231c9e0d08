import type { Client } from '../../client/client.js';
import { versionsOfGroup } from '../../client/discovery/group-versions.js';
import { isUnknownKindError } from '../../core/errors.js';
import { type Kind, parseGroupKind } from '../../core/kind.js';

/**
 * Some version in which the server serves a kind such as `Deployment.apps`. This asks the group itself, since the list
 * of all groups shows one that is out of order as having no kinds.
 */
export async function servedKindOf(kube: Client, groupKind: string, signal: AbortSignal): Promise<Kind | undefined> {
  const { group, kind } = parseGroupKind(groupKind);
  for (const apiVersion of group === '' ? ['v1'] : await versionsOfGroup(kube, group, signal)) {
    try {
      return await kube.resolve({ apiVersion, kind }, { signal });
    } catch (error) {
      if (!isUnknownKindError(error)) throw error;
    }
  }
  return undefined;
}
