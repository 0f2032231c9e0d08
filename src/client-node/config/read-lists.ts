// Reads the clusters, users and contexts of a kubeconfig, in the form that `KubeConfig.loadFromOptions` takes.
import { readDocument } from '../../config/kubeconfig/load.js';
import { codeOf } from '../../core/errors.js';
import type { JsonObject } from '../../core/json/data.js';
import { type ConfigOptions, newClusters, newContexts, newUsers } from './config-types.js';

/** Reads a kubeconfig. As in @kubernetes/client-node, the error for a missing file has the `code` ENOENT. */
export function documentIn(file: string): JsonObject {
  try {
    return readDocument(file, true)!;
  } catch (error) {
    const code = codeOf((error as Error).cause);
    throw Object.assign(error as Error, code !== undefined && { code });
  }
}

export function listsIn(document: JsonObject, options: Partial<ConfigOptions> | undefined): object {
  return {
    clusters: newClusters(document['clusters'], options),
    users: newUsers(document['users'], options),
    contexts: newContexts(document['contexts'], options),
    currentContext: document['current-context'],
  };
}
