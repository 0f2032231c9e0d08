// A generator's `behavior: merge` keeps the base's data, but takes `type` and `immutable` from the generator alone. Of
// the base's metadata, it drops the lists.
import type { Place, YamlNode } from '../../yaml/nodes.js';
import { historyOf, isSamePlace } from '../resource/history.js';
import type { Resource } from '../resource/resource.js';
import { child, isEmptyCollection, present, textOf } from '../resource/tree.js';
import type { Loss, Suspicion, Suspicions } from './suspicions.js';

/** The fields that a merge resets. */
export type ResetField = 'type' | 'immutable';

interface Reset {
  /** The base's value. */
  was: string;
  /** The last generator that merged into the object. Naming the field in an earlier one would not be enough. */
  generator: Place;
  /** The place of the default that the generator wrote, if it wrote one. */
  defaulted: Place | undefined;
}

class ResetFields implements Suspicion {
  readonly resets = new Map<ResetField, Reset>();

  *confirm(object: YamlNode): Iterable<Loss> {
    for (const [field, { was, generator, defaulted }] of this.resets) {
      if (!isUnchanged(child(object, field), defaulted)) continue;
      yield field === 'type'
        ? {
            topic: field,
            place: generator,
            lost: `this merge resets the Secret's type from ${was} to Opaque`,
            mend: `give the generator "type: ${was}", or "type: Opaque" if a cluster holds that one, since a type cannot change`,
          }
        : {
            topic: field,
            place: generator,
            lost: `this merge drops the ${textOf(child(object, 'kind'))}'s "immutable: true"`,
            mend: 'give the generator "options: {immutable: true}", or false if that is meant',
          };
    }
  }
}

function isUnchanged(node: YamlNode | undefined, defaulted: Place | undefined): boolean {
  return node === undefined || defaulted === undefined ? node === defaulted : isSamePlace(node, defaulted);
}

/**
 * Called before `generated` takes the position of `old`. `named` are the fields that the generator's author wrote. For
 * a function, which writes whole objects, it is undefined.
 */
export function suspectResets(
  old: Resource,
  generated: Resource,
  behavior: string,
  named: readonly ResetField[] | undefined,
  suspicions: Suspicions,
): void {
  const about = suspicions.about(old);
  for (const field of behavior === 'merge' ? ['finalizers', 'ownerReferences'] : []) {
    const held = present(child(old.metadata, field));
    if (held === undefined || isEmptyCollection(held)) continue;
    const lost = `this merge drops the ${old.kind}'s metadata.${field}`;
    const loss = {
      topic: field,
      place: generated.place,
      lost,
      mend: 'set that list in a patch, which runs after the generator',
    };
    about.add('object', { confirm: (object) => (child(child(object, 'metadata'), field) === undefined ? [loss] : []) });
  }
  let suspicion = about.find('object', ResetFields);
  if (suspicion === undefined) about.add('object', (suspicion = new ResetFields()));
  for (const field of ['type', 'immutable'] as const) {
    const [held, written] = [present(child(old.node, field)), child(generated.node, field)];
    const earlier = suspicion.resets.get(field);
    const was = earlier !== undefined && isUnchanged(held, earlier.defaulted) ? earlier.was : textOf(held);
    const isSet = field === 'type' ? old.kind === 'Secret' && was !== '' && was !== 'Opaque' : /^true$/i.test(was);
    if (behavior !== 'merge' || !isSet || (named?.includes(field) ?? written !== undefined))
      suspicion.resets.delete(field);
    else suspicion.resets.set(field, { was, generator: generated.place, defaulted: written && historyOf(written) });
  }
}
