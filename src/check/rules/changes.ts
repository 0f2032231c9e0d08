// What an update does to an object that the server has stored, with its defaults.
import { fieldAt } from '../../core/json/field-path.js';
import type { KubeObjectInput } from '../../core/object.js';
import { changedPaths } from '../equality.js';
import type { Field } from '../field.js';
import type { Rule } from './combinators.js';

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
  return changedPaths(field, old.value).map((path) => path.reduce((part, key) => part.at(key), field));
}

export function keysOfEither(mapping: Field, old: Field): string[] {
  return [...new Set([...mapping.parts, ...old.parts].map(({ key }) => String(key)))];
}

/** Refuses each change within a field, but those that `isAllowed` passes. */
export function refuseChanges(problem: string, isAllowed: (changed: Field) => boolean = () => false): Rule {
  return (field) => {
    const { old } = field;
    for (const changed of old === undefined ? [] : changesIn(field, old))
      if (!isAllowed(changed)) changed.refuse(problem, 'immutable');
  };
}
