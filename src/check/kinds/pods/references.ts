// The parts of a Pod's spec that other parts refer to by name.
import type { Field } from '../../field.js';
import type { Rule } from '../../rules/combinators.js';

/** Among more names than this, no nearest one is looked for, so that the work stays linear. */
export const MAX_CANDIDATES = 100;

/** The containers and then the init containers. Ephemeral containers are left out, since no manifest may have any. */
export function containersOf(spec: Field): Field[] {
  return [...spec.at('containers').parts, ...spec.at('initContainers').parts];
}

/** Whether an init container keeps running beside the others. */
export function isSidecar(initContainer: Field): boolean {
  return initContainer.at('restartPolicy').text === 'Always';
}

export function namesOf(items: readonly Field[]): Set<string> {
  return new Set(items.map((item) => item.at('name').text));
}

/** Refuses a name that is none of the Pod's `things`, such as its volumes. `list` is the field that would hold the thing. */
export function namesOneOf(things: string, names: ReadonlySet<string>, list: Field): Rule {
  return (field) => {
    if (!field.isSet || names.has(field.text)) return;
    const problem = `is not one of the Pod's ${things}`;
    if (names.size > MAX_CANDIDATES) return field.refuseValue(problem);
    // A name in a path selects the item, also one that a patch has deleted.
    field.given(field.isSecret ? list : list.at(field.text)).refuseValue(problem + field.suggest([...names]));
  };
}
