import { KeelsonError } from '../core/errors.js';
import { toJson } from '../core/json/to-json.js';
import type { Typed } from '../core/kind.js';
import { checkOptions } from '../core/options.js';
import type { CustomResourceDefinition, CustomResourceDefinitionInput } from '../kinds/apiextensions.k8s.io/v1.js';
import type { DefinitionOptions } from './options.js';
import { DefinitionError } from './problems.js';
import type { AnyResource } from './resource.js';
import { problemsOfDefinition } from './server-rules.js';
import { versionOf } from './version.js';

/** A CustomResourceDefinition to be written. */
export type Definition = CustomResourceDefinitionInput & Typed<CustomResourceDefinition, CustomResourceDefinitionInput>;

/**
 * Makes the CustomResourceDefinition of the versions of one kind. It throws a `DefinitionError` for what a CRD cannot
 * express, and for what the server would refuse. CEL rules are the exception: `check` compiles them and estimates their cost.
 *
 * @example
 * await apply(kube, [definitionOf([v1.Site, v2.Site], { storage: 'v2' })]);
 */
export function definitionOf(versions: readonly AnyResource[], options: DefinitionOptions = {}): Definition {
  checkOptions('definitionOf', options, ['storage', 'conversion', 'labels', 'annotations']);
  checkVersions(versions);
  const { conversion: clientConfig, labels, annotations } = options;
  if (clientConfig !== undefined) checkOptions('conversion', clientConfig, ['service', 'url', 'caBundle']);
  const { group, kind, plural, scope } = versions[0]!;
  const stored = storageVersionOf(versions, options.storage);
  const namesIn = (option: 'shortNames' | 'categories'): string[] | undefined => {
    const names = new Set(versions.flatMap((each) => each.options[option] ?? []));
    return names.size === 0 ? undefined : [...names];
  };
  const crd = toJson({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, labels, annotations },
    spec: {
      group,
      scope,
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        shortNames: namesIn('shortNames'),
        categories: namesIn('categories'),
      },
      conversion: clientConfig && { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } },
      versions: versions.map((each) => versionOf(each.options, each === stored)),
    },
  }) as unknown as Definition;
  const problems = problemsOfDefinition(crd);
  if (problems.length > 0) throw new DefinitionError(`the CRD of ${kind}`, problems);
  return crd;
}

function checkVersions(versions: readonly AnyResource[]): void {
  const first = versions?.[0];
  if (first === undefined || versions.some((each) => each?.options === undefined))
    throw new KeelsonError('definitionOf needs a list of the versions of one kind, each from defineResource');
  for (const field of ['kind', 'group', 'plural', 'scope'] as const) {
    const other = versions.find((each) => each[field] !== first[field]);
    if (other !== undefined)
      throw new KeelsonError(
        `a CRD has one ${field}, but definitionOf was given both ${first[field]} and ${other[field]}`,
      );
  }
}

function storageVersionOf(versions: readonly AnyResource[], storage: DefinitionOptions['storage']): AnyResource {
  if (storage === undefined && versions.length === 1) return versions[0]!;
  const wanted = typeof storage === 'string' ? storage : storage?.apiVersion;
  const stored = versions.find(({ version, apiVersion }) => wanted === version || wanted === apiVersion);
  if (stored !== undefined) return stored;
  const names = versions.map(({ version }) => `"${version}"`).join(' or ');
  throw new KeelsonError(`storage must name the version in which each ${versions[0]!.kind} is stored: ${names}`);
}
