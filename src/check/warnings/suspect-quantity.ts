// The `suspect-quantity` rule. `memory: 512m` is half a byte, and the server accepts it. Quantities are found by their
// keys, so that the `resources` of a custom kind count as a Pod's do.
import { isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import { valueAt } from '../../core/json/field-path.js';
import type { Subject } from '../subject.js';

/** The keys of the mappings that give an amount for each resource, in Pods, claims, quotas, LimitRanges and autoscalers. */
const RESOURCE_LISTS = new Set(
  'requests limits overhead podFixed capacity hard min max default defaultRequest minAllowed maxAllowed'.split(' '),
);
/** A quota puts `requests.` or `limits.` before a resource's name, and a StorageClass before that. */
const RESOURCE = /(?:^|(?:^|\/)(?:requests|limits)\.)(?:(cpu)|memory|storage|ephemeral-storage|hugepages-\w+)$/;
const AMOUNT = /^\+?(\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})([numMGTPE]|[KMGTPE]i)?$/;
/** A larger number with no unit is taken to count bytes on purpose. So is `1288490188800m`, the server's way to write 1.2Gi. */
const PLAUSIBLE_BYTES = 100_000;
const FRACTIONS: Partial<Record<string, [size: number, name: string]>> = {
  m: [1e-3, 'thousandths'],
  u: [1e-6, 'millionths'],
  n: [1e-9, 'billionths'],
};

type Measure = 'bytes' | 'cores';

export function checkQuantities(subject: Subject): void {
  // The `default` of a CRD's schema is a value of some other kind.
  if (['CustomResourceDefinition', 'ConfigMap', 'Secret'].includes(subject.object.kind)) return;
  const path: (string | number)[] = [];
  const visit = (node: Json[] | JsonObject, holder: Json | undefined): void => {
    for (const [key, value] of Array.isArray(node) ? node.entries() : Object.entries(node)) {
      if (typeof value === 'object') {
        if (value === null || (path.length === 0 && key === 'status')) continue;
        path.push(key);
        visit(value, node);
        path.pop();
        continue;
      }
      const measure = typeof key === 'string' ? measureOf(key, path.at(-1) ?? subject.object.kind, holder) : undefined;
      const problem = measure && problemWith(String(value).trim(), measure);
      if (problem)
        subject.report('suspect-quantity', [...path, key], `${subject.quote([...path, key], value)} ${problem}`);
    }
  };
  if (isJsonObject(subject.object)) visit(subject.object, undefined);
}

/** What a field counts. `parent` is the key of its mapping, or the kind at the top, and `holder` holds that mapping. */
function measureOf(key: string, parent: string | number, holder: Json | undefined): Measure | undefined {
  if (RESOURCE_LISTS.has(String(parent))) return measureOfResource(key);
  if (parent === 'emptyDir' && key === 'sizeLimit') return 'bytes';
  if (parent === 'CSIStorageCapacity' && (key === 'capacity' || key === 'maximumVolumeSize')) return 'bytes';
  // An autoscaler's metric names its resource beside the target.
  const name = parent === 'target' && (key === 'averageValue' || key === 'value') && valueAt(holder, ['name']);
  return typeof name === 'string' ? measureOfResource(name) : undefined;
}

function measureOfResource(name: string): Measure | undefined {
  const match = RESOURCE.exec(name);
  return match === null ? undefined : match[1] === undefined ? 'bytes' : 'cores';
}

function problemWith(text: string, measure: Measure): string | undefined {
  const [, digits, unit = ''] = AMOUNT.exec(text) ?? [];
  if (digits === undefined || Number(digits) === 0) return undefined;
  const fraction = FRACTIONS[unit];
  const isSmallUnit = unit === '' || fraction !== undefined;
  if (measure === 'cores')
    return isSmallUnit
      ? undefined
      : `has a unit of memory, and so is a vast number of cores; thousandths of a core are "m"`;
  if (!isSmallUnit || Number(digits) * (fraction?.[0] ?? 1) >= PLAUSIBLE_BYTES) return undefined;
  return fraction === undefined
    ? 'has no unit, and so counts single bytes; add "Mi" or "Gi"'
    : `counts ${fraction[1]} of a byte; mebibytes are "Mi", and megabytes are "M"`;
}
