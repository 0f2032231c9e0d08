// What a cluster can tell `check`: its version, its CRDs, and the fields and API versions that keelson does not know.
import { suggestGroupKind } from '../../check/custom/crd-catalog.js';
import { nearestKnownVersion } from '../../check/kube-version.js';
import type { Client } from '../../client/client.js';
import { findCrd } from '../../client/discovery/find-crd.js';
import { isApiError, isUnknownKindError } from '../../core/errors.js';
import { getOwn } from '../../core/json/data.js';
import { parseFieldPath } from '../../core/json/field-path.js';
import { groupKindOf, type Kind, parseGroupKind } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { isBuiltInGroup } from '../../schema/built-in.js';
import { definedGroupKindOf, isCrd } from '../../schema/crd.js';
import { apiVersionOf, dereference, type OpenApiSchema } from '../../schema/open-api.js';
import { servedKindOf } from '../run/served-kind.js';

/** The custom kinds among some objects that no CRD among them defines, as `groupKindOf` writes them. */
export function undefinedKindsOf(objects: readonly KubeObjectInput[]): string[] {
  const defined = new Set(objects.filter(isCrd).map(definedGroupKindOf));
  return [...new Set(objects.map(groupKindOf))].filter(
    (groupKind) => !defined.has(groupKind) && !isBuiltInGroup(parseGroupKind(groupKind).group),
  );
}

/** Whatever the server refuses to tell counts as unknown. A failure to reach it, or to log in, is thrown. */
export class ClusterFacts {
  /** The version that keelson knows, and that is nearest to the server's. */
  readonly kubeVersion: string;
  /** Whether `kubeVersion` is the server's own. */
  readonly isVersionKnown: boolean;
  readonly #kube: Client;
  readonly #signal: AbortSignal;
  readonly #onWarning: ((message: string) => void) | undefined;
  readonly #crds = new Map<string, Promise<KubeObject | undefined>>();
  readonly #lacked = new Set<string>();
  #served: Promise<Kind[] | undefined> | undefined;

  static async read(kube: Client, signal: AbortSignal, onWarning?: (message: string) => void): Promise<ClusterFacts> {
    const version = await unlessRefused(
      kube.request<{ gitVersion?: string; emulationMinor?: string } | null>({ path: '/version', signal }),
    );
    // A server may act as an older version than its own.
    const gitVersion = version?.emulationMinor ? `1.${version.emulationMinor}` : String(version?.gitVersion);
    return new ClusterFacts(kube, gitVersion, signal, onWarning);
  }

  private constructor(kube: Client, gitVersion: string, signal: AbortSignal, onWarning?: (message: string) => void) {
    ({ kubeVersion: this.kubeVersion, isKnown: this.isVersionKnown } = nearestKnownVersion(gitVersion));
    this.#kube = kube;
    this.#signal = signal;
    this.#onWarning = onWarning;
  }

  /** Only the CRDs that are asked for are read, since all of a cluster's can be tens of megabytes. */
  async crdsOf(groupKinds: readonly string[]): Promise<KubeObject[]> {
    for (const groupKind of groupKinds)
      if (!this.#crds.has(groupKind)) this.#crds.set(groupKind, this.#readCrd(groupKind));
    const crds = await Promise.all(groupKinds.map((groupKind) => this.#crds.get(groupKind)!));
    return crds.filter((crd) => crd !== undefined);
  }

  /** Whether `crdsOf` has found that the server serves a kind in no version. */
  lacks(groupKind: string): boolean {
    return this.#lacked.has(groupKind);
  }

  /** For a kind that the server lacks, the end of a message that names the one that was probably meant, or `''`. */
  async suggestFor(kind: Kind): Promise<string> {
    const served = await (this.#served ??= unlessRefused(this.#kube.discover({ signal: this.#signal })));
    return suggestGroupKind(kind, (served ?? []).map(groupKindOf));
  }

  async serves(kind: Kind): Promise<boolean> {
    return (await unlessRefused(this.#kube.resolve(kind, { signal: this.#signal }))) !== undefined;
  }

  /** It is true also if the server does not describe the kind. */
  async mayHaveField({ apiVersion, kind }: Kind, path: string): Promise<boolean> {
    const document = await unlessRefused(this.#kube.openApi(apiVersion, { signal: this.#signal }));
    const schemas = document?.components?.schemas ?? {};
    let schema = Object.values(schemas).find((each) =>
      each['x-kubernetes-group-version-kind']?.some(
        (named) => named.kind === kind && apiVersionOf(named) === apiVersion,
      ),
    );
    if (schema === undefined) return true;
    for (const step of parseFieldPath(path)) {
      const { properties, items, additionalProperties }: OpenApiSchema = dereference(schema, (name) =>
        getOwn(schemas, name),
      );
      const entry = typeof additionalProperties === 'object' ? additionalProperties : undefined;
      schema = getOwn(properties, step) ?? items ?? entry;
      if (schema === undefined) return false;
    }
    return true;
  }

  async #readCrd(groupKind: string): Promise<KubeObject | undefined> {
    try {
      const kind = await servedKindOf(this.#kube, groupKind, this.#signal);
      if (kind === undefined) this.#lacked.add(groupKind);
      return kind && (await findCrd(this.#kube, kind, this.#signal));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      this.#onWarning?.(`cannot read the CRD of ${groupKind}: ${error.message}`);
      return undefined;
    }
  }
}

function unlessRefused<Reply>(request: Promise<Reply>): Promise<Reply | undefined> {
  return request.catch((error: unknown) => {
    if (isRefusal(error)) return undefined;
    throw error;
  });
}

function isRefusal(error: unknown): error is Error {
  return isUnknownKindError(error) || (isApiError(error) && error.reason !== 'Unauthorized');
}
