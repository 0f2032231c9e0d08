import { KeelsonError } from '../core/errors.js';
import { checkKind } from '../core/kind.js';
import { checkAboveZero, checkOptions } from '../core/options.js';
import type { ControllerSpec, RunControllersOptions } from './options.js';

export const SPEC_NAMES: readonly string[] = [
  'for',
  'reconcile',
  'owns',
  'watches',
  'labelSelector',
  'filter',
  'finalizer',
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
  'caches',
  'dropManagedFields',
  'syncTimeoutMs',
  'leaderElection',
  'endpoints',
  'webhooks',
  'onReady',
  'onError',
];

export function checkSpec(spec: ControllerSpec): void {
  checkOptions('a controller', spec, SPEC_NAMES);
  const { reconcile, owns = [], watches = [], filter, finalizer, concurrency = 1, backoff = {} } = spec;
  if (spec.for === undefined) throw new KeelsonError('a controller needs "for", the kind to reconcile');
  checkKind(spec.for);
  checkFunction('reconcile', reconcile);
  if (filter !== undefined) checkFunction('filter', filter);
  for (const kind of listed('owns', owns)) checkKind(kind);
  for (const watched of listed('watches', watches)) {
    checkOptions('an item of "watches"', watched, ['kind', 'map']);
    checkKind(watched.kind);
    checkFunction('map', watched.map);
  }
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

export function checkCaches({ caches = [], syncTimeoutMs }: RunControllersOptions): void {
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

function checkFunction(name: string, value: unknown): void {
  if (typeof value !== 'function') throw new KeelsonError(`"${name}" must be a function`);
}
