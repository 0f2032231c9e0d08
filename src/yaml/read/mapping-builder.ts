import { warningAt } from '../../core/source.js';
import { errorAt, locate, type MappingNode, type YamlNode } from '../nodes.js';
import { formatFloatKey } from '../write/format-number.js';
import type { ReadRules } from './cursor.js';
import { parseInteger, resolveScalar } from './resolve.js';
import { asGoTimestamp } from './timestamp.js';

/** Adds entries to a mapping, by the dialect's rules for non-string keys, duplicate keys and the merge key `<<`. */
export class MappingBuilder {
  readonly node: MappingNode;
  readonly #rules: ReadRules;
  /** The keys that came from `<<`, which may be set again without being duplicates. Undefined until a `<<` is met. */
  #merged: Set<string> | undefined;

  constructor(node: MappingNode, rules: ReadRules) {
    this.node = node;
    this.#rules = rules;
  }

  add(key: YamlNode, value: YamlNode): void {
    if (key.type !== 'scalar') {
      const hint = key.flow ? '; quote text that starts with a bracket, or render the template first' : '';
      throw errorAt(key, `a ${key.type === 'mapping' ? 'mapping' : 'list'} cannot be a key${hint}`);
    }
    value.offset = key.offset;
    if (key.text === '<<' && (key.tag === undefined ? key.style === 'plain' : key.tag === '!!merge')) {
      this.#merge(value);
      return;
    }

    const resolved = this.#rules.keepsKeys ? key.text : resolveScalar(key, this.#rules.dialect);
    let name: string;
    if (typeof resolved === 'string') name = resolved;
    else if (resolved === null) throw errorAt(key, 'a key cannot be empty or null; quote it if it is meant as text');
    else if (this.#rules.dialect === 'kustomize') name = key.text;
    else if (typeof resolved === 'number' && parseInteger(key.text) === undefined) name = formatFloatKey(resolved);
    else name = String(resolved);

    const isText = typeof resolved === 'string' && (key.style !== 'plain' || asGoTimestamp(name) === undefined);
    if (!isText && this.#rules.allow?.('nonStringKey', key) === false) {
      throw errorAt(key, 'a key must be a string; put it in quotes');
    }
    if (!isText && this.#rules.dialect === 'kustomize') (this.node.nonStringKeys ??= new Map()).set(name, key);

    this.addNamed(name, key.offset, value);
  }

  /** Adds an entry whose key is already known to be a string other than `<<`. */
  addNamed(name: string, offset: number, value: YamlNode): void {
    const { entries } = this.node;
    const { size } = entries;
    value.offset = offset;
    entries.set(name, value);
    if (entries.size === size && this.#merged?.delete(name) !== true) this.#duplicate(name, value);
  }

  #merge(value: YamlNode): void {
    if (this.#merged !== undefined) this.#duplicate('<<', value);
    const merged = (this.#merged ??= new Set());
    const { entries } = this.node;
    const overrides = this.#rules.dialect === 'kubectl';
    const taken = new Set<string>();
    for (const mapping of value.type === 'sequence' ? value.items : [value]) {
      if (mapping.type !== 'mapping') throw errorAt(value, '"<<" takes a mapping, or a list of mappings');
      for (const [name, field] of mapping.entries) {
        if (taken.has(name) || (entries.has(name) && !overrides)) continue;
        taken.add(name);
        merged.add(name);
        entries.set(name, field);
        const key = mapping.nonStringKeys?.get(name);
        if (key !== undefined) (this.node.nonStringKeys ??= new Map()).set(name, key);
      }
    }
  }

  #duplicate(name: string, place: YamlNode): void {
    // In `{…}`, an unquoted value with commas is split into keys. The value may be a Secret's, so the message does not
    // name such a key.
    const problem = `${this.node.flow ? 'this key' : `the key ${JSON.stringify(name)}`} appears twice in one mapping`;
    const { dialect, onRepeatedKey, onWarning } = this.#rules;
    if (dialect === 'kustomize') {
      const mayStartObject = (name === 'apiVersion' || name === 'kind') && this.node.entries.has('metadata');
      throw errorAt(place, problem + (mayStartObject ? '; if a second object starts here, put --- before it' : ''));
    }
    if (onRepeatedKey === undefined && onWarning === undefined) return;
    const warning = warningAt(`${problem}; the later one wins`, locate(place));
    if (onRepeatedKey === undefined) onWarning!(warning);
    else onRepeatedKey({ mapping: this.node, key: name, place, warning });
  }
}
