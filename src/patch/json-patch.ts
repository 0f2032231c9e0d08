import { getOwn, isJsonObject, type Json, jsonEqual, type JsonObject, setOwn } from '../core/data.js';
import { KeelsonError } from '../core/errors.js';
import { MAX_COPIED_NODES } from '../core/limits.js';
import { toJson } from '../core/to-json.js';

/** One step of a JSON patch (RFC 6902). Paths are JSON pointers, such as `/spec/ports/0`. */
export type JsonPatchOperation =
  | { op: 'add' | 'replace' | 'test'; path: string; value: unknown }
  | { op: 'remove'; path: string }
  | { op: 'move' | 'copy'; from: string; path: string };

/** Makes a JSON pointer from keys and indexes, escaping any `/` or `~` in them. */
export function jsonPointer(...steps: (string | number)[]): string {
  return steps.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

/** Gives the result of a JSON patch (RFC 6902). A step that fails is an error that names it. */
export function applyJsonPatch(document: unknown, operations: readonly JsonPatchOperation[]): Json {
  const steps = toJson(operations);
  if (!Array.isArray(steps)) throw new KeelsonError('a JSON patch must be a list of operations');
  const patcher = new JsonPatcher(toJson(document));
  steps.forEach((step, index) => patcher.apply(step, index));
  return patcher.document;
}

/** A place in the document that a pointer names. Its container exists, but its value may not. */
type Slot = { list: Json[]; index: number } | { object: JsonObject; key: string };

class JsonPatcher {
  /** The document sits under a key, so that the empty pointer has a container like any other. */
  readonly #root: { document?: Json };
  #operation = '';
  #copied = 0;

  constructor(document: Json) {
    this.#root = { document };
  }

  get document(): Json {
    return this.#root.document ?? null;
  }

  apply(step: Json, index: number): void {
    this.#operation = `operation ${index + 1}`;
    if (!isJsonObject(step)) this.#fail('is not a mapping');
    const op = this.#text(step, 'op');
    const path = this.#text(step, 'path');
    this.#operation += ` (${op} ${path})`;

    switch (op) {
      case 'add':
        return this.#add(path, this.#valueOf(step));
      case 'remove':
        return void this.#remove(path);
      case 'replace':
        return this.#replace(path, this.#valueOf(step));
      case 'copy':
        return this.#add(path, this.#copyOf(this.#read(this.#text(step, 'from'))));
      case 'move':
        if (path.startsWith(`${this.#text(step, 'from')}/`)) this.#fail('moves a value into itself');
        return this.#add(path, this.#remove(this.#text(step, 'from')));
      case 'test':
        return jsonEqual(this.#read(path), this.#valueOf(step)) ? undefined : this.#fail('found another value');
      default:
        this.#fail('is none of add, remove, replace, move, copy and test');
    }
  }

  /** A few copies of the whole into itself would otherwise fill the memory. */
  #copyOf(value: Json): Json {
    const copy = toJson(value);
    this.#copied += countNodes(copy);
    if (this.#copied > MAX_COPIED_NODES)
      this.#fail(`copies more than the limit of ${MAX_COPIED_NODES.toLocaleString('en')} nodes`);
    return copy;
  }

  #add(pointer: string, value: Json): void {
    const slot = this.#slot(pointer);
    if ('object' in slot) setOwn(slot.object, slot.key, value);
    else if (slot.index <= slot.list.length) slot.list.splice(slot.index, 0, value);
    else this.#fail(`is past the end of a list of ${slot.list.length}`);
  }

  #replace(pointer: string, value: Json): void {
    this.#read(pointer);
    const slot = this.#slot(pointer);
    if ('object' in slot) setOwn(slot.object, slot.key, value);
    else slot.list[slot.index] = value;
  }

  #remove(pointer: string): Json {
    const value = this.#read(pointer);
    const slot = this.#slot(pointer);
    if ('object' in slot) delete slot.object[slot.key];
    else slot.list.splice(slot.index, 1);
    return value;
  }

  #read(pointer: string): Json {
    const value = valueAt(this.#slot(pointer));
    return value === undefined ? this.#fail(`finds nothing at ${pointer}`) : value;
  }

  #slot(pointer: string): Slot {
    if (/^[^/]|~(?![01])/.test(pointer)) this.#fail(`has ${JSON.stringify(pointer)}, which is not a JSON pointer`);
    let slot: Slot = { object: this.#root, key: 'document' };
    let walked = '';
    for (const token of pointer.split('/').slice(1)) {
      const container = valueAt(slot);
      if (isJsonObject(container)) {
        slot = { object: container, key: token.replaceAll('~1', '/').replaceAll('~0', '~') };
      } else if (!Array.isArray(container)) {
        this.#fail(`finds no mapping or list at ${walked || 'the root'}`);
      } else if (/^(?:-|0|[1-9]\d*)$/.test(token)) {
        slot = { list: container, index: token === '-' ? container.length : Number(token) };
      } else {
        this.#fail(`needs an index for the list at ${walked || 'the root'}`);
      }
      walked += `/${token}`;
    }
    return slot;
  }

  #text(step: JsonObject, field: string): string {
    const text = step[field];
    return typeof text === 'string' ? text : this.#fail(`needs a string "${field}"`);
  }

  #valueOf({ value }: JsonObject): Json {
    return value === undefined ? this.#fail('needs a "value"') : value;
  }

  #fail(problem: string): never {
    throw new KeelsonError(`JSON patch ${this.#operation} ${problem}`);
  }
}

function valueAt(slot: Slot): Json | undefined {
  return 'object' in slot ? getOwn(slot.object, slot.key) : slot.list[slot.index];
}

function countNodes(value: Json): number {
  return typeof value === 'object' && value !== null
    ? Object.values(value).reduce<number>((sum, part) => sum + countNodes(part), 1)
    : 1;
}
