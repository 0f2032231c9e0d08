import type { Json } from '../core/data.js';
import { qualifiedName } from '../core/kind.js';
import { type KubeObject, listOf, withoutManagedFields } from '../core/object.js';
import { stringifyGoJson } from '../core/stringify-json.js';
import { writeDocuments } from '../yaml/stringify.js';
import { print } from './print.js';

export interface OutputFlags {
  output?: 'json' | 'yaml' | 'name';
  showManagedFields?: boolean;
}

/** Prints objects as `-o` asks. Given `listMetadata` they go in a List, and otherwise one after another. */
export function printObjects(objects: readonly KubeObject[], flags: OutputFlags, listMetadata?: object): void {
  if (flags.output === 'name') return print(objects.map((object) => `${qualifiedName(object)}\n`).join(''));
  const shown = shownOf(objects, flags);
  const documents = (listMetadata === undefined ? shown : [listOf(shown, listMetadata)]) as Json[];
  if (flags.output === 'yaml') print(writeDocuments(documents));
  else print(documents.map((document) => `${stringifyGoJson(document, 4)}\n`).join(''));
}

/** kubectl's apply puts several objects in a List whose own fields, unlike those that `get` prints, are not sorted. */
export function printApplied(objects: readonly KubeObject[], flags: OutputFlags): void {
  if (objects.length === 1) return printObjects(objects, flags);
  if (flags.output !== 'json') return printObjects(objects, flags, {});
  const items = stringifyGoJson({ items: [...shownOf(objects, flags)] }, 4).slice('{'.length);
  print(`{\n    "kind": "List",\n    "apiVersion": "v1",\n    "metadata": {},${items}\n`);
}

function shownOf(objects: readonly KubeObject[], { showManagedFields }: OutputFlags): readonly KubeObject[] {
  return showManagedFields === true ? objects : objects.map(withoutManagedFields);
}
