// Hides the Secret values that a build's replacements and vars have copied into objects of other kinds.
import { isJsonObject, type Json } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import { stringifyJson } from '../../core/json/stringify-json.js';
import type { Given } from '../../core/manifest-input.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { isSecretField, MASK } from '../../core/redaction.js';
import { secretCopiesAt } from '../../core/source.js';

/** One scalar of an object, as a comparison sees it. */
interface Field {
  path: FieldPath;
  /** The path as text, with an item's name in place of its index, so that it holds in the object's other version too. */
  id: string;
  /** As `id`, but all the unnamed items of a list are alike, since nothing says which of them succeeds which. */
  pattern: string;
  value: Json;
}

type Versions = [older: KubeObject | undefined, newer: KubeObject | undefined];

/** These name the object, and every line about it needs them. */
const IDENTITY = new Set(['apiVersion', 'kind', 'metadata,name', 'metadata,namespace']);

/**
 * Masks, in both versions of an object, each field in which one of `inputs` has a copy. A live object's value there is
 * most likely the Secret's previous one. As for a Secret, the masks still show which values differ.
 */
export function withCopiesMasked(versions: Versions, inputs: readonly (Given | undefined)[]): Versions {
  const given = inputs.flatMap((input) => (input ? { ...input, copies: secretCopiesAt(input.source) } : []));
  if (given.every(({ copies }) => copies.length === 0)) return versions;

  const isHidden = hiddenFieldTest(given);
  const [older, newer] = versions;
  const [before, after] = [valuesById(older), valuesById(newer)];
  const differs = ({ id }: Field): boolean => before.has(id) && after.has(id) && before.get(id) !== after.get(id);
  const hide = (object: KubeObject, side: string): KubeObject =>
    mapScalars(object, (field) =>
      !isHidden(field) ? field.value : differs(field) ? `${MASK} (${side})` : MASK,
    ) as KubeObject;
  return [older && hide(older, 'before'), newer && hide(newer, 'after')];
}

/** A value is hidden if it stands where a copy does, or equals a copy, unless a manifest has it there in the open. */
function hiddenFieldTest(inputs: readonly (Given & { copies: FieldPath[] })[]): (field: Field) => boolean {
  const copies: Field[] = [];
  const open = new Set<string>();
  const keyOf = ({ pattern, value }: Field): string => `${pattern}=${stringifyJson(value)}`;
  for (const input of inputs) {
    const paths = new Set(input.copies.map((path) => JSON.stringify(path)));
    for (const field of fieldsOf(input.object)) {
      if (paths.has(JSON.stringify(field.path))) copies.push(field);
      else open.add(keyOf(field));
    }
  }
  for (const copy of copies) open.delete(keyOf(copy));
  const patterns = new Set(copies.map(({ pattern }) => pattern));
  const values = new Set(copies.map(({ value }) => value));
  return (field) => {
    const { path, pattern, value } = field;
    if (IDENTITY.has(String(path)) || open.has(keyOf(field))) return false;
    const isAnnotation = path[0] === 'metadata' && path[1] === 'annotations';
    return patterns.has(pattern) || values.has(value) || (isAnnotation && isSecretField(path, value));
  };
}

/** Items that share a name share their ids, so an id may stand for several values. */
function valuesById(object: KubeObject | undefined): Map<string, string> {
  const texts = new Map<string, string>();
  for (const { id, value } of object ? fieldsOf(object) : [])
    texts.set(id, `${texts.get(id) ?? ''} ${stringifyJson(value)}`);
  return texts;
}

function fieldsOf(object: KubeObject | KubeObjectInput): Field[] {
  const fields: Field[] = [];
  mapScalars(object, (field) => fields.push(field));
  return fields;
}

function mapScalars(root: Json, replace: (field: Field) => Json): Json {
  const visit = (value: Json, path: FieldPath, id: string, pattern: string): Json => {
    if (Array.isArray(value))
      return value.map((item, index) => visit(item, [...path, index], `${id}[${index}]`, `${pattern}[]`));
    if (!isJsonObject(value)) return replace({ path, id, pattern, value });
    const name = typeof path.at(-1) === 'number' ? value['name'] : undefined;
    const entries = Object.entries(value).map(([key, part]) => {
      // An item's name cannot identify itself, since it may be the very value that changes.
      const isByName = typeof name === 'string' && key !== 'name';
      const step = JSON.stringify(isByName ? [name, key] : [key]);
      const parent = isByName ? id.slice(0, id.lastIndexOf('[')) : id;
      return [key, visit(part, [...path, key], parent + step, pattern + step)];
    });
    return Object.fromEntries(entries) as Json;
  };
  return visit(root, [], '', '');
}
