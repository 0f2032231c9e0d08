// The `removed-object` rule. A pruning deploy deletes what has left the input, and these kinds take data with them.
import { getOwn } from '../../core/json/data.js';
import { groupKindOf } from '../../core/kind.js';
import type { Given } from '../../core/manifest-input.js';
import type { KubeObjectInput } from '../../core/object.js';
import { formatLine } from '../../core/source.js';
import { objectKeyOf } from '../input.js';
import { Subject } from '../subject.js';

const LOSSES: Record<string, string> = {
  PersistentVolumeClaim: "and its volume's data too, unless the volume is retained",
  Namespace: 'and every object in it',
  'CustomResourceDefinition.apiextensions.k8s.io': 'and every object of its kind',
};

/** A subject, with its finding, for each such object that only the older input has. Its line is in that input, so only the message has it. */
export function removedObjects(
  given: readonly Given[],
  older: readonly Given[],
  { minorVersion, namespace }: { minorVersion: number; namespace: string | undefined },
): Subject[] {
  // The server ignores the namespace of a cluster-scoped object.
  const keyOf = (object: KubeObjectInput): string =>
    object.kind === 'PersistentVolumeClaim'
      ? objectKeyOf(object, namespace)
      : `${groupKindOf(object)} ${object.metadata.name}`;
  const accountedFor = new Set(older.length === 0 ? [] : given.map(({ object }) => keyOf(object)));
  return older.flatMap(({ object, source }) => {
    const loss = getOwn(LOSSES, groupKindOf(object));
    if (loss === undefined || !object.metadata.name || accountedFor.has(keyOf(object))) return [];
    accountedFor.add(keyOf(object));
    const subject = new Subject(object, source && { file: source.file }, minorVersion);
    const was = source?.line === undefined ? '' : ` (it was at ${formatLine(source)})`;
    subject.report('removed-object', [], `this object has left the input${was}; a prune would delete it, ${loss}`);
    return [subject];
  });
}
