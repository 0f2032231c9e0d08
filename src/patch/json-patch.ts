// JSON patch (RFC 6902), both strictly and with the leniencies of evanphx/json-patch, which the API server uses.
import { KeelsonError } from '../core/errors.js';
import { getOwn, isJsonObject, type Json, jsonEqual, type JsonObject, setOwn } from '../core/json/data.js';
import { unescapePointerToken } from '../core/json/field-path.js';
import { toJson } from '../core/json/to-json.js';
import { MAX_COPIED_NODES } from '../core/limits.js';

/** One step of a JSON patch (RFC 6902). Paths are JSON pointers, such as `/spec/ports/0`. */
export type JsonPatchOperation =
  | { op: 'add' | 'replace' | 'test'; path: string; value: unknown }
  | { op: 'remove'; path: string }
  | { op: 'move' | 'copy'; from: string; path: string };

/** Makes a JSON pointer from keys and indexes, escaping any `/` or `~` in them. */
export function jsonPointer(...steps: (string | number)[]): string {
  let pointer = '';
  for (const step of steps.map(String))
    pointer += `/${/[~/]/.test(step) ? step.replaceAll('~', '~0').replaceAll('/', '~1') : step}`;
  return pointer;
}

/** Gives the result of a JSON patch (RFC 6902). A step that fails is an error that names it. */
export function applyJsonPatch(document: unknown, operations: readonly JsonPatchOperation[]): Json {
  return patched(document, operations, 'rfc');
}

/**
 * Gives what the API server makes of a JSON patch. Unlike RFC 6902, it lets `replace` add a key, counts a negative
 * index from the end, reads a missing key as null, and writes null for a missing `value`. The whole document can only be
 * tested or replaced.
 */
export function applyJsonPatchAsServer(document: unknown, operations: readonly JsonPatchOperation[]): Json {
  return patched(document, operations, 'server');
}

type Dialect = 'rfc' | 'server';

function patched(document: unknown, operations: readonly JsonPatchOperation[], dialect: Dialect): Json {
  const steps = toJson(operations);
  if (!Array.isArray(steps)) throw new KeelsonError('a JSON patch must be a list of operations');
  const patcher = new JsonPatcher(toJson(document), dialect);
  steps.forEach((step, index) => patcher.apply(step, index));
  return patcher.document;
}

/** A place in the document that a pointer names. Its container exists, but its value may not. */
type Slot = { list: Json[]; index: number } | { object: JsonObject; key: string };

class JsonPatcher {
  /** The document sits under a key, so that the empty pointer has a container like any other. */
  readonly #root: { document?: Json };
  readonly #isServer: boolean;
  #operation = '';
  #copied = 0;

  constructor(document: Json, dialect: Dialect) {
    this.#isServer = dialect === 'server';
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
    if (
      this.#isServer &&
      ((path === '' && op !== 'test' && op !== 'replace') || (step['from'] === '' && (op === 'copy' || op === 'move')))
    ) {
      this.#fail('names the whole object, which the server can only test or replace');
    }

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
        if (!this.#isServer && path.startsWith(`${this.#text(step, 'from')}/`)) this.#fail('moves a value into itself');
        return this.#add(path, this.#remove(this.#text(step, 'from')));
      case 'test':
        return jsonEqual(this.#read(path), this.#valueOf(step)) ? undefined : this.#fail('found another value');
      default:
        this.#fail('is none of add, remove, replace, move, copy and test');
    }
  }

  /** Copies a value within a limit, since each `copy` of a document into itself doubles its size. */
  #copyOf(value: Json): Json {
    const copy = toJson(value);
    this.#copied += countNodes(copy);
    if (this.#copied > MAX_COPIED_NODES)
      this.#fail(`copies more than the limit of ${MAX_COPIED_NODES.toLocaleString('en')} nodes`);
    return copy;
  }

  #add(pointer: string, value: Json): void {
    const slot = this.#slot(pointer, { inserts: true });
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
    const slot = this.#slot(pointer);
    const value = valueAt(slot);
    if (value === undefined) this.#fail(`finds nothing at ${pointer}`);
    if ('object' in slot) delete slot.object[slot.key];
    else slot.list.splice(slot.index, 1);
    return value;
  }

  #read(pointer: string): Json {
    const slot = this.#slot(pointer);
    const value = valueAt(slot);
    if (value === undefined && this.#isServer && 'object' in slot) return null;
    return value === undefined ? this.#fail(`finds nothing at ${pointer}`) : value;
  }

  #slot(pointer: string, { inserts = false } = {}): Slot {
    // The server skips whatever stands before the first slash, so to it `spec/replicas` means `/replicas`.
    if ((this.#isServer ? /^[^/]+$/ : /^[^/]|~(?![01])/).test(pointer))
      this.#fail(`has ${JSON.stringify(pointer)}, which is not a JSON pointer`);
    let slot: Slot = { object: this.#root, key: 'document' };
    let walked = '';
    const tokens = pointer.split('/').slice(1);
    for (const [depth, token] of tokens.entries()) {
      const container = valueAt(slot);
      if (isJsonObject(container)) {
        slot = { object: container, key: unescapePointerToken(token) };
      } else if (!Array.isArray(container)) {
        this.#fail(`finds no mapping or list at ${walked || 'the root'}`);
      } else if (/^(?:-|0|[1-9]\d*)$/.test(token)) {
        slot = { list: container, index: token === '-' ? container.length : Number(token) };
      } else if (this.#isServer && /^[+-]?\d+$/.test(token)) {
        // To `add`, -1 is the place after the last item.
        const end = container.length + (inserts && depth === tokens.length - 1 ? 1 : 0);
        const index = Number(token) + (Number(token) < 0 ? end : 0);
        if (index < 0) this.#fail(`is before the start of a list of ${container.length}`);
        slot = { list: container, index };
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

  #valueOf({ op, value }: JsonObject): Json {
    if (value !== undefined) return value;
    return this.#isServer && op !== 'test' ? null : this.#fail('needs a "value"');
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
