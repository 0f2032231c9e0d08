// What `check` makes of its input before it judges any object: which values are objects at all, which are selected, and
// which is whose older self.
import { addToGroup, isJsonObject, jsonEqual } from '../core/json/data.js';
import { formatFieldPath, valueAt } from '../core/json/field-path.js';
import { groupKindOf } from '../core/kind.js';
import { type ApplyInput, entriesOf, type Given } from '../core/manifest-input.js';
import type { KubeObjectInput } from '../core/object.js';
import { parseSelector } from '../core/selectors/parse-selector.js';
import { formatSelector, meetsAll, type Selector } from '../core/selectors/selector.js';
import { formatLine, locateField } from '../core/source.js';
import { isRecreated, isStored } from './delivery.js';
import type { Finding } from './finding.js';
import { AMBIGUOUS_OLDER_SELF, pairCopies, type Pairing } from './pairing.js';
import { Subject } from './subject.js';

/** The well-formed objects of an input, and a finding for each of its other values. */
export function partitionInput(input: ApplyInput): { given: Given[]; malformed: Finding[] } {
  const entries = entriesOf(Array.isArray(input) ? input.flatMap(itemsOf) : input, true);
  const malformed = entries.flatMap((entry): Finding[] => {
    if ('object' in entry) return [];
    const { problem: message, path, source } = entry;
    const place = source && { source: { ...locateField(source, path) } };
    return [{ severity: 'error', rule: 'input', message, path: formatFieldPath(path), ...place }];
  });
  return { given: entries.filter((entry) => 'object' in entry), malformed };
}

/** A `List` stands for its items, as it does in a file. Those of a typed list, such as `PodList`, need no type of their own. */
function itemsOf(value: KubeObjectInput): KubeObjectInput[] {
  const [apiVersion, kind, items] = ['apiVersion', 'kind', 'items'].map((name) => valueAt(value, [name]));
  if (typeof kind !== 'string' || !kind.endsWith('List') || !Array.isArray(items)) return [value];
  const implied = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
  return items.map((item) => (isJsonObject(item) ? { ...implied, ...item } : item)) as KubeObjectInput[];
}

/** The same for each copy of an object, in any version. `namespace` is that of an object that names none. */
export function objectKeyOf(object: KubeObjectInput, namespace: string = ''): string {
  const { name, namespace: named } = object.metadata;
  return JSON.stringify([groupKindOf(object), typeof named === 'string' && named !== '' ? named : namespace, name]);
}

/** Pairs each object with its older self, and warns where a later copy of an object replaces an earlier one. */
export function subjectsOf(
  given: readonly Given[],
  older: readonly Given[],
  { minorVersion, namespace }: { minorVersion: number; namespace: string | undefined },
): Subject[] {
  const [copies, olderCopies] = [new Map<string, Given[]>(), new Map<string, Given[]>()];
  for (const each of older) addToGroup(olderCopies, objectKeyOf(each.object, namespace), each);
  for (const each of older.length === 0 ? [] : given) addToGroup(copies, objectKeyOf(each.object, namespace), each);
  const olderSelves = new Map([...copies].flatMap(([key, all]) => [...pairCopies(all, olderCopies.get(key) ?? [])]));
  const earlierCopies = new Map<string, Given>();
  return given.map((each) => {
    const { object, source } = each;
    if (!object.metadata.name) return new Subject(object, source, minorVersion);
    const identity = objectKeyOf(object, namespace);
    const subject = subjectOf(each, olderSelves.get(each), minorVersion);
    const earlier = earlierCopies.get(identity);
    earlierCopies.set(identity, { object, source });
    // Equal copies lose nothing, and are common where several files each start with their Namespace.
    if (earlier !== undefined && !jsonEqual(earlier.object, object)) {
      const place = formatLine(earlier.source);
      const problem = `the input already holds a different copy${place && ` at ${place}`}, which this one replaces`;
      subject.report('duplicate-object', ['metadata', 'name'], `${problem}; merge the two, or rename one`);
    }
    return subject;
  });
}

function subjectOf({ object, source }: Given, older: Pairing | undefined, minorVersion: number): Subject {
  const subject = new Subject(object, source, minorVersion, older === 'ambiguous' ? undefined : older);
  const { old } = subject;
  // An object that was read from a cluster is compared by keelson's own apply, which runs no hooks.
  if (isRecreated(object) && !(old && isStored(old))) subject.old = undefined;
  else if (older === 'ambiguous') subject.report('no-older-version', [], AMBIGUOUS_OLDER_SELF);
  return subject;
}

/** Tests an object's labels, which may be malformed. */
export function selectedBy(selector: Selector = ''): (object: KubeObjectInput) => boolean {
  const requirements = parseSelector(formatSelector(selector));
  return ({ metadata: { labels } }) => meetsAll(requirements, isJsonObject(labels) ? labels : {});
}
