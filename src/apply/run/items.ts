import type { Client } from '../../client/client.js';
import {
  isApiError,
  isKeelsonError,
  isNetworkError,
  isTimeoutError,
  isUnknownKindError,
  KeelsonError,
} from '../../core/errors.js';
import { type Kind, qualifiedName } from '../../core/kind.js';
import type { Given } from '../../core/manifest-input.js';
import type { InputBase, KubeObject, KubeObjectInput } from '../../core/object.js';
import { definedKindsOf, isCrd } from '../../schema/crd.js';
import { type Stage, stageOf } from './stages.js';

/** An input object with its namespace, stage and REST mapping settled, like kubectl's `resource.Info`. */
export interface Item extends Given {
  stage: Stage;
  /** The object in its namespace, or in none if its kind has none. */
  target: KubeObjectInput;
  /** `pending` is a kind that the server lacks and the input defines. */
  kindIs: 'served' | 'pending' | 'unknown';
  /** Why its kind is unknown, if it is. */
  kindError?: KeelsonError | undefined;
  /** Why it must not be sent, if it must not. */
  refusal?: KeelsonError | undefined;
}

interface Scope extends Pick<Item, 'kindIs' | 'kindError'> {
  namespaced: boolean;
}

/**
 * Finds where each object belongs. With `isConfined`, one that names another namespace than the client's is refused.
 * An unreachable server, or a failed login, is one error here, and not one for each object.
 */
export async function placeItems(
  kube: Client,
  given: readonly Given[],
  { isConfined, signal }: { isConfined: boolean; signal: AbortSignal },
): Promise<Item[]> {
  const crds = given.map(({ object }) => object).filter(isCrd);
  const defined = new Map(crds.flatMap(definedKindsOf).map((kind) => [kindKey(kind), kind.namespaced]));
  const scopeOf = async ([key, kind]: [string, Kind]): Promise<[string, Scope]> => {
    try {
      return [key, { kindIs: 'served', namespaced: (await kube.resolve(kind, { signal })).namespaced }];
    } catch (error) {
      signal.throwIfAborted();
      if (!isKeelsonError(error) || isNetworkError(error) || isTimeoutError(error)) throw error;
      if (isApiError(error, 'Unauthorized')) throw error;
      const namespaced = isUnknownKindError(error) ? defined.get(key) : undefined;
      if (namespaced !== undefined) return [key, { kindIs: 'pending', namespaced }];
      return [key, { kindIs: 'unknown', kindError: error, namespaced: true }];
    }
  };
  const kinds = new Map(given.map(({ object }) => [kindKey(object), object]));
  const scopes = new Map(await Promise.all([...kinds].map(scopeOf)));

  return given.map(({ object, source }) => {
    const { kindIs, kindError, namespaced } = scopes.get(kindKey(object))!;
    const { namespace: named, ...metadata } = object.metadata;
    const namespace = named || kube.namespace;
    const isAstray = isConfined && namespaced && namespace !== kube.namespace;
    return {
      object,
      source,
      stage: stageOf(object),
      target: { ...object, metadata: namespaced ? { ...metadata, namespace } : metadata },
      kindIs,
      kindError,
      refusal: isAstray
        ? new KeelsonError(`it is in the namespace "${namespace}", but "${kube.namespace}" was asked for`)
        : undefined,
    };
  });
}

/** The item for an object that was read from the server. */
export function liveItem(object: KubeObject): Item {
  return { object, source: undefined, stage: stageOf(object), target: object, kindIs: 'served' };
}

export function kindKey({ apiVersion, kind }: Kind<unknown, unknown>): string {
  return `${apiVersion} ${kind}`;
}

/** The same for every copy of one object, in whichever version. */
export function identityOf(target: InputBase): string {
  return `${target.metadata.namespace ?? ''} ${qualifiedName(target)}`;
}

export function isNamespace({ apiVersion, kind }: Kind<unknown, unknown>): boolean {
  return apiVersion === 'v1' && kind === 'Namespace';
}
