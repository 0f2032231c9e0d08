import { KeelsonError } from '../core/errors.js';
import { checkKind } from '../core/kind.js';
import { isDnsLabel } from '../core/names.js';
import { checkAboveZero, checkOptions } from '../core/options.js';
import { checkConditionWord } from '../status/conditions.js';
import { type ControllerDefinition, ownedKindsOf, type RelatedKind } from './definition.js';
import type { RunControllersOptions } from './options.js';

export const SPEC_NAMES: readonly string[] = [
  'for',
  'reconcile',
  'owns',
  'watches',
  'references',
  'namespaces',
  'rules',
  'labelSelector',
  'filter',
  'finalizer',
  'failureCondition',
  'includeDeleting',
  'name',
  'concurrency',
  'reconcileTimeoutMs',
  'backoff',
];

export const RUN_NAMES: readonly string[] = [
  'signal',
  'gracePeriodMs',
  'namespace',
  'namespaces',
  'caches',
  'dropManagedFields',
  'syncTimeoutMs',
  'leaderElection',
  'endpoints',
  'webhooks',
  'onReady',
  'onError',
];

export function checkSpec(spec: ControllerDefinition): void {
  checkOptions('a controller', spec, SPEC_NAMES);
  const {
    reconcile,
    owns = [],
    watches = [],
    references = [],
    rules = [],
    filter,
    finalizer,
    concurrency = 1,
    backoff = {},
  } = spec;
  if (spec.for === undefined) throw new KeelsonError('a controller needs "for", the kind to reconcile');
  checkKind(spec.for);
  checkFunction('reconcile', reconcile);
  if (filter !== undefined) checkFunction('filter', filter);
  for (const owned of ownedKindsOf({ owns: listed('owns', owns) })) checkRelated('owns', owned, ['filter']);
  for (const watched of listed('watches', watches)) {
    checkRelated('watches', watched, ['map', 'filter']);
    checkFunction('map', watched.map);
  }
  for (const referenced of listed('references', references)) {
    checkRelated('references', referenced, ['names']);
    checkFunction('names', referenced.names);
  }
  for (const rule of listed('rules', rules)) {
    checkOptions('an item of "rules"', rule, ['apiGroups', 'resources', 'resourceNames', 'nonResourceURLs', 'verbs']);
    listed('verbs', rule.verbs);
  }
  checkNamespaces(spec.namespaces);
  if (spec.failureCondition !== undefined) checkConditionWord('type', spec.failureCondition);
  if (finalizer !== undefined) {
    checkOptions('finalizer', finalizer, ['name', 'cleanup']);
    if (spec.includeDeleting === true) throw new KeelsonError('give either a finalizer or includeDeleting, not both');
    checkFunction('cleanup', finalizer.cleanup);
    if (typeof finalizer.name !== 'string' || !finalizer.name.includes('/')) {
      throw new KeelsonError('a finalizer needs a name with a domain, such as shop.example/cleanup');
    }
  }
  if (!(concurrency >= 1 && Math.floor(concurrency) === concurrency)) {
    throw new KeelsonError('concurrency must be a whole number above 0');
  }
  checkOptions('backoff', backoff, ['firstMs', 'maxMs']);
  checkAboveZero({ ...spec, ...backoff }, ['reconcileTimeoutMs', 'firstMs', 'maxMs']);
}

export function checkCaches({ caches = [], syncTimeoutMs, namespace, namespaces }: RunControllersOptions): void {
  if (namespace !== undefined && namespaces !== undefined) {
    throw new KeelsonError('give either a namespace or namespaces, not both');
  }
  checkNamespaces(namespaces);
  checkAboveZero({ syncTimeoutMs }, ['syncTimeoutMs']);
  for (const cache of listed('caches', caches)) {
    checkOptions('an item of "caches"', cache, [
      'kind',
      'namespace',
      'labelSelector',
      'fieldSelector',
      'metadataOnly',
      'indexes',
    ]);
    checkKind(cache.kind);
  }
}

export function listed<Item>(name: string, items: readonly Item[]): readonly Item[] {
  if (!Array.isArray(items)) throw new KeelsonError(`"${name}" must be an array`);
  return items as readonly Item[];
}

/** The options that have these names. */
export function partOf(options: object, names: readonly string[]): object {
  return Object.fromEntries(Object.entries(options).filter(([name]) => names.includes(name)));
}

function checkRelated(list: string, item: RelatedKind & { filter?: unknown }, names: readonly string[]): void {
  checkOptions(`an item of "${list}"`, item, ['kind', 'optional', ...names], { optional: [true, false] });
  checkKind(item.kind);
  if (item.filter !== undefined) checkFunction('filter', item.filter);
}

function checkNamespaces(namespaces: readonly string[] | undefined): void {
  if (namespaces === undefined) return;
  if (listed('namespaces', namespaces).length === 0) {
    throw new KeelsonError('"namespaces" is empty; to watch every namespace, leave it out');
  }
  for (const name of namespaces) {
    if (typeof name === 'string' && isDnsLabel(name)) continue;
    throw new KeelsonError(`"namespaces" has ${JSON.stringify(name)}, which is not the name of a namespace`);
  }
}

function checkFunction(name: string, value: unknown): void {
  if (typeof value !== 'function') throw new KeelsonError(`"${name}" must be a function`);
}
