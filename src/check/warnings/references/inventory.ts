// The input's objects, indexed for the references between them.
import { addToGroup } from '../../../core/json/data.js';
import { groupKindOf } from '../../../core/kind.js';
import { podSpecPathOf } from '../../../core/pod-spec.js';
import { Field } from '../../field.js';
import type { Subject } from '../../subject.js';

/** How many objects are tried for one reference, and how many names for one hint. That keeps the work linear. */
export const MAX_CANDIDATES: number = 256;

/** An object of the input as it was written, in which any field may be malformed. */
export class InputObject {
  readonly root: Field;
  /** The kind with its group, such as `Deployment.apps`. */
  readonly groupKind: string;
  readonly name: string;
  /** It is empty if the namespace is settled only when the object is applied. */
  readonly namespace: string;
  readonly #names = new Map<unknown, ReadonlySet<string>>();
  #mayHaveOtherPorts: boolean | undefined;

  constructor(subject: Subject, namespace: string) {
    this.root = Field.rootOf(subject, subject.object);
    this.groupKind = groupKindOf(subject.object);
    this.name = this.root.at('metadata', 'name').text;
    this.namespace = this.root.at('metadata', 'namespace').text || namespace;
  }

  /** The PodSpec of a Pod, or of a built-in workload's template. */
  get podSpec(): Field | undefined {
    return podSpecPathOf(this.root.subject.object)?.reduce((field, key) => field.at(key), this.root);
  }

  /** Whether the object's Pods may have ports that it does not declare. Many Services may ask, so it is found once. */
  get mayHaveOtherPorts(): boolean {
    return (this.#mayHaveOtherPorts ??= this.podSpec === undefined || getsSidecar(this.podSpec));
  }

  /** The names that `list` finds in the object, such as its keys. They are found once, however many references ask. */
  namesBy(list: (object: InputObject) => Iterable<string>): ReadonlySet<string> {
    const names = this.#names.get(list) ?? new Set(list(this));
    this.#names.set(list, names);
    return names;
  }

  toString(): string {
    return `the ${this.root.subject.object.kind} ${this.root.at('metadata', 'name').quoted}`;
  }
}

/** The input's objects, by what a reference may know of them. */
export class Inventory {
  readonly objects: readonly InputObject[];
  readonly #byId = new Map<string, InputObject>();
  readonly #byName = new Map<string, InputObject[]>();

  constructor(subjects: readonly Subject[], namespace: string) {
    this.objects = subjects.map((subject) => new InputObject(subject, namespace));
    for (const object of this.objects) {
      this.#byId.set(`${object.groupKind} ${object.namespace} ${object.name}`, object);
      addToGroup(this.#byName, `${object.groupKind} ${object.name}`, object);
    }
  }

  find(groupKind: string, namespace: string, name: string): InputObject | undefined {
    return this.#byId.get(`${groupKind} ${namespace} ${name}`);
  }

  /** The objects of one kind and name, in all namespaces. */
  namesakes(groupKind: string, name: string): readonly InputObject[] {
    return this.#byName.get(`${groupKind} ${name}`) ?? [];
  }
}

/** The text under one key of each item, where it has any. */
export function textsAt(items: readonly Field[], key: string): string[] {
  return items.flatMap((item) => item.at(key).text || []);
}

/** Whether a mesh is asked to add a container, with its ports, to the Pods of a PodSpec. */
export function getsSidecar(podSpec: Field): boolean {
  const metadata = podSpec.parent!.at('metadata');
  return [...metadata.at('labels').parts, ...metadata.at('annotations').parts].some(
    ({ key, text }) => String(key).includes('inject') && text !== 'false' && text !== 'disabled',
  );
}
