// What an update does to an object that the server has stored, with its defaults.
import { fieldAt } from '../../core/json/field-path.js';
import type { KubeObjectInput } from '../../core/object.js';
import type { Field } from '../field.js';
import type { Rule } from './combinators.js';

/** The maps in a workload's spec. An empty map equals an absent one, while an empty struct does not. */
const MAPS = new Set<string | number>([
  'annotations',
  'labels',
  'limits',
  'matchLabels',
  'nodeSelector',
  'options',
  'overhead',
  'requests',
  'volumeAttributes',
]);

/** The numbers and booleans that are no pointers in Go, so that 0 and `false` equal an absent value. */
const PLAIN_SCALARS = new Set<string | number>([
  'chapAuthDiscovery',
  'chapAuthSession',
  'divisor',
  'generation',
  'hostIPC',
  'hostNetwork',
  'hostPID',
  'hostPort',
  'initialDelaySeconds',
  'partition',
  'readOnly',
  'sslEnabled',
  'stdin',
  'stdinOnce',
  'tty',
]);

/** Whether a manifest has the field, rather than the server having filled it in. */
export function isWrittenIn(manifest: KubeObjectInput | undefined, field: Field): boolean {
  return (fieldAt(manifest, field.path) ?? null) !== null;
}

/** A default that the server stored stays through an apply that does not name the field, even if it would now differ. */
export function keepsStoredDefault(field: Field): void {
  const { old, subject } = field;
  // A `null` in the manifest removes the stored value.
  if (old?.isSet && !isWrittenIn(subject.old, field) && fieldAt(subject.object, field.path) === undefined)
    field.set(old.value);
}

/** The innermost fields at which two values differ. A list whose length has changed counts as one. */
export function changesIn(field: Field, old: Field): Field[] {
  if (isAbsent(field) && isAbsent(old)) return [];
  if (field.quantity !== undefined || typeof field.value !== 'object' || !old.isSet)
    return field.isSet && old.isSet && field.equals(old) ? [] : [field];
  const [parts, oldParts] = [field.parts, old.parts];
  if (Array.isArray(field.value))
    return parts.length === oldParts.length
      ? parts.flatMap((item, index) => changesIn(item, oldParts[index]!))
      : [field];
  return keysOfEither(field, old).flatMap((key) => changesIn(field.at(key), old.at(key)));
}

export function keysOfEither(mapping: Field, old: Field): string[] {
  return [...new Set([...mapping.parts, ...old.parts].map(({ key }) => String(key)))];
}

function isAbsent(field: Field): boolean {
  const { value, key, quantity, parent } = field;
  if (Array.isArray(value)) return field.parts.length === 0;
  if (!field.isSet) return true;
  const isMapEntry = typeof key === 'string' && MAPS.has(parent?.key ?? '');
  return (
    !isMapEntry && (quantity?.equals(0) ?? field.isEmpty) && (value === '' || MAPS.has(key) || PLAIN_SCALARS.has(key))
  );
}

/** Refuses each change within a field, but those that `isAllowed` passes. */
export function refuseChanges(problem: string, isAllowed: (changed: Field) => boolean = () => false): Rule {
  return (field) => {
    const { old } = field;
    for (const changed of old === undefined ? [] : changesIn(field, old))
      if (!isAllowed(changed)) changed.refuse(problem, 'immutable');
  };
}
