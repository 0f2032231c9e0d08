import { KeelsonError } from '../errors.js';
import { MAX_NESTING, TOO_DEEP } from '../limits.js';
import { type Json, type JsonObject, narrowInteger, setOwn } from './data.js';
import type { FieldPath } from './field-path.js';

/**
 * Copies a value as the JSON data that would be sent for it: a `Date` becomes a timestamp, and keys set to `undefined`
 * are dropped. A value that JSON cannot hold is an error that names its path. `JSON.stringify` would silently drop or
 * change it.
 */
export function toJson(value: unknown): Json {
  return new JsonCopier().copy(value);
}

class JsonCopier {
  readonly #path: (string | number)[] = [];
  readonly #ancestors = new Set<object>();

  copy(value: unknown): Json {
    switch (typeof value) {
      case 'string':
        return this.#wellFormed(value);
      case 'number':
        return Number.isFinite(value) ? value : this.#refuse(String(value));
      case 'bigint':
        return narrowInteger(value);
      case 'boolean':
        return value;
      case 'object':
        return value === null ? null : this.#copyObject(value);
      case 'undefined':
        return this.#refuse('undefined');
      default:
        return this.#refuse(`a ${typeof value}`);
    }
  }

  #copyObject(value: object): Json {
    // The tag, unlike `instanceof`, also identifies values from another realm, such as a Jest sandbox.
    const tag = Object.prototype.toString.call(value);
    if (tag === '[object Date]') return this.#timestamp(value as Date);
    if (tag !== '[object Object]' && tag !== '[object Array]') this.#refuse(`an instance of ${tag.slice(8, -1)}`);
    if (this.#ancestors.has(value)) this.#refuse('a cycle');
    if (this.#ancestors.size >= MAX_NESTING) {
      throw new KeelsonError(`${asPropertyAccess(this.#path.slice(0, 5))}… is ${TOO_DEEP}`);
    }

    this.#ancestors.add(value);
    let copy: Json;
    if (Array.isArray(value)) copy = Array.from(value, (item, index) => this.#copyPart(index, item));
    else if (hasToJson(value)) copy = this.copy(value.toJSON());
    else copy = this.#copyFields(value);
    this.#ancestors.delete(value);
    return copy;
  }

  #copyFields(value: object): JsonObject {
    const copy: JsonObject = {};
    for (const [key, field] of Object.entries(value)) {
      if (field !== undefined) setOwn(copy, this.#wellFormed(key), this.#copyPart(key, field));
    }
    return copy;
  }

  #copyPart(step: string | number, part: unknown): Json {
    this.#path.push(step);
    const copy = this.copy(part);
    this.#path.pop();
    return copy;
  }

  /** Six fractional digits, which `Time` fields accept and `MicroTime` fields require. */
  #timestamp(date: Date): string {
    const year = date.getUTCFullYear();
    if (Number.isNaN(year)) this.#refuse('an invalid Date');
    if (year < 0 || year > 9999) this.#refuse('a Date outside the years 0 to 9999');
    const upToMs = Date.prototype.toISOString.call(date).slice(0, -1);
    // Some programs subclass Date to hold microseconds. Only those three digits are taken from the subclass's method.
    const own = date.toISOString();
    return own.startsWith(upToMs) && /^\d{3}Z$/.test(own.slice(upToMs.length)) ? own : `${upToMs}000Z`;
  }

  /** The server would store U+FFFD in place of a lone surrogate. */
  #wellFormed(text: string): string {
    return text.isWellFormed() ? text : this.#refuse('text with half of a surrogate pair');
  }

  #refuse(what: string): never {
    throw new KeelsonError(`${asPropertyAccess(this.#path) || 'the value'} is ${what}, which JSON cannot hold`);
  }
}

function hasToJson(value: object): value is { toJSON(): unknown } {
  return 'toJSON' in value && typeof value.toJSON === 'function';
}

/** Writes a path as JavaScript would, such as `labels["a/b"]`, since the value at fault is one in the user's program. */
function asPropertyAccess(path: FieldPath): string {
  const steps = path.map((step) =>
    typeof step === 'string' && /^[A-Za-z_$][\w$]*$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`,
  );
  return steps.join('').replace(/^\./, '');
}
