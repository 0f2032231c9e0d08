import { MAX_COPIED_CHARACTERS, MAX_COPIED_NODES, MAX_NESTING, TOO_DEEP } from '../../core/limits.js';
import { errorAt, type Place, type YamlNode } from '../../yaml/nodes.js';

/**
 * Limits how much a build may grow by copying values. Replacements, vars and JSON patch `copy` operations can each
 * double an object, so a few lines of an untrusted kustomization could otherwise exhaust the memory.
 */
export class CopyBudget {
  #nodes = 0;
  #characters = 0;

  /** Counts a node that is about to be copied to a field `depth` levels into an object. Throws if a limit is passed. */
  addCopy(node: YamlNode, depth: number, cause: Place): void {
    if (++this.#nodes > MAX_COPIED_NODES) throw tooMuch(MAX_COPIED_NODES, 'nodes', cause);
    if (node.type === 'scalar') return this.addText(node.text, depth, cause);
    checkDepth(depth + 1, cause);
    if (node.type === 'sequence') return node.items.forEach((item) => this.addCopy(item, depth + 1, cause));
    return node.entries.forEach((value, key) => {
      this.addText(key, depth, cause);
      this.addCopy(value, depth + 1, cause);
    });
  }

  /** Counts a text at its printed size, which includes the indentation of each line. */
  addText(text: string, depth: number, cause: Place): void {
    let lines = 1;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) lines++;
    this.addCharacters(text.length + lines * depth * 2, cause);
  }

  addCharacters(count: number, cause: Place): void {
    this.#characters += count;
    if (this.#characters > MAX_COPIED_CHARACTERS) throw tooMuch(MAX_COPIED_CHARACTERS, 'characters', cause);
  }
}

/** Refuses a field that would be nested deeper than the YAML parser allows in a file. */
export function checkDepth(depth: number, cause: Place): void {
  if (depth > MAX_NESTING) throw errorAt(cause, `this reaches a field that is ${TOO_DEEP}`);
}

/** How deeply collections are nested in a node. A scalar has a height of 0. */
export function heightOf(node: YamlNode): number {
  if (node.type === 'scalar') return 0;
  let height = 0;
  for (const part of node.type === 'sequence' ? node.items : node.entries.values())
    height = Math.max(height, heightOf(part));
  return height + 1;
}

function tooMuch(limit: number, unit: string, cause: Place): Error {
  return errorAt(cause, `copies add more than the limit of ${limit.toLocaleString('en')} ${unit} to the build`);
}
