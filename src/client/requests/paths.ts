import { KeelsonError } from '../../core/errors.js';
import type { Kind } from '../../core/kind.js';
import type { ReadonlyInput } from '../../core/object.js';
import { formatSelector } from '../../core/selectors/selector.js';
import type { ApiResource } from '../client.js';
import type { ObjectOptions, RawRequest, SelectOptions } from '../options.js';

/** A verb's first argument: a kind, or an object. */
export type Target = Kind<unknown, unknown> & Partial<Pick<ReadonlyInput, 'metadata'>>;

export function groupVersionPath(apiVersion: string): string {
  const parts = apiVersion.split('/');
  if (parts.length > 2 || !parts.every((part) => /^[a-z\d][a-z\d.-]*$/i.test(part))) {
    throw new KeelsonError(`${JSON.stringify(apiVersion)} is not an apiVersion, such as v1 or apps/v1`);
  }
  return `${parts.length === 1 ? '/api' : '/apis'}/${apiVersion}`;
}

/** The path of a resource's collection. With no namespace, it is the path across all namespaces. */
export function collectionPath(resource: ApiResource, namespace: string | undefined): string {
  const scope = resource.namespaced && namespace !== undefined ? `/namespaces/${segment(namespace, 'namespace')}` : '';
  return `${groupVersionPath(resource.apiVersion)}${scope}/${resource.plural}`;
}

export function objectPath(resource: ApiResource, namespace: string, name: string, subresource?: string): string {
  const path = `${collectionPath(resource, namespace)}/${segment(name, 'name')}`;
  return subresource === undefined ? path : `${path}/${segment(subresource, 'subresource')}`;
}

/** The list request for the objects that `options` select. A watch adds its own parameters to it. */
export function selectionRequest(
  resource: ApiResource,
  target: Target,
  options: SelectOptions,
  fallback: string,
): RawRequest {
  const { allNamespaces, labelSelector, fieldSelector, signal, timeoutMs } = options;
  if (allNamespaces === true && options.namespace !== undefined) {
    throw new KeelsonError('give either a namespace or allNamespaces, not both');
  }
  return {
    path: collectionPath(resource, allNamespaces === true ? undefined : namespaceOf(target, options, fallback)),
    query: {
      labelSelector: typeof labelSelector === 'object' ? formatSelector(labelSelector) : labelSelector,
      fieldSelector,
    },
    signal,
    timeoutMs,
  };
}

export function namespaceOf(target: Target, options: ObjectOptions, fallback: string): string {
  // As in a manifest, an empty `metadata.namespace` counts as unset.
  return agreed('namespace', target.metadata?.namespace || undefined, options.namespace) ?? fallback;
}

export function nameOf(target: Target, options: object): string {
  const name = agreed('name', target.metadata?.name, (options as { name?: string }).name);
  if (name === undefined || name === '')
    throw new KeelsonError(`a ${target.kind} must be named, but its name is not set`);
  return name;
}

function agreed(field: string, own: string | undefined, given: string | undefined): string | undefined {
  if (own !== undefined && given !== undefined && own !== given) {
    throw new KeelsonError(
      `the object's ${field} is ${JSON.stringify(own)}, but ${JSON.stringify(given)} was asked for`,
    );
  }
  return own ?? given;
}

/**
 * Validates and escapes one segment of a path. Escaping is not enough: the server decodes a path before routing it, so
 * a name such as `../x` could reach another resource.
 */
export function segment(text: unknown, what: string): string {
  if (typeof text !== 'string') throw new KeelsonError(`a ${what} must be a string`);
  if (/^\.{0,2}$|[/%]/.test(text) || !text.isWellFormed()) {
    throw new KeelsonError(
      `${JSON.stringify(text)} cannot be a ${what}: it is empty, "." or "..", or holds "/" or "%"`,
    );
  }
  return encodeURIComponent(text);
}
