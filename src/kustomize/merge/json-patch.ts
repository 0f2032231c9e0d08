// JSON patches as kustomize applies them (`patchjson6902`).
//
// This is kept apart from the JSON patch in `patch/`, which works on plain data. This one works on YAML nodes, so that
// places and quotes survive, and it is looser than RFC 6902 in the ways that kustomize is: a missing key reads as null,
// `replace` may add a key, and a negative index counts from the end.
import { unescapePointerToken } from '../../core/json/field-path.js';
import { cloneNode, errorAt, type MappingNode, type SequenceNode, type YamlNode } from '../../yaml/nodes.js';
import { checkDepth, type CopyBudget, heightOf } from '../resource/copy-budget.js';
import { recordCopy, recordRemoval, recordReplacement } from '../resource/history.js';
import { respellCollection } from '../resource/round-trip.js';
import { child, plainNode, sameContent, textOf } from '../resource/tree.js';

type Slot = { list: SequenceNode; token: string } | { mapping: MappingNode; key: string };

/** Applies one operation to an object, in place. `title` names the object in errors. */
export function applyOperation(object: MappingNode, operation: YamlNode, title: string, copyBudget: CopyBudget): void {
  const op = textOf(child(operation, 'op'));
  const fail = (problem: string): never => {
    throw errorAt(operation, `cannot ${op} ${textOf(child(operation, 'path'))} in ${title}: ${problem}`);
  };
  const nothing = plainNode('null', operation);
  const value = cloneNode(child(operation, 'value') ?? nothing);

  const indexOf = ({ list, token }: { list: SequenceNode; token: string }, length: number): number => {
    const index = Number(token) + (token.startsWith('-') ? length : 0);
    return /^[+-]?\d+$/.test(token) && index >= 0 && index < length
      ? index
      : fail(`"${token}" is no index of a list of ${list.items.length}`);
  };
  const read = (slot: Slot): YamlNode | undefined =>
    'mapping' in slot ? slot.mapping.entries.get(slot.key) : slot.list.items[indexOf(slot, slot.list.items.length)];
  const slotAt = (field: 'path' | 'from'): Slot => {
    const tokens = textOf(child(operation, field)).split('/').slice(1);
    let slot: Slot | undefined;
    tokens.forEach((token, depth) => {
      const container = slot === undefined ? object : read(slot);
      if (container?.type === 'sequence') slot = { list: container, token };
      else if (container?.type === 'mapping') slot = { mapping: container, key: unescapePointerToken(token) };
      else fail(`there is no mapping or list at /${tokens.slice(0, depth).join('/')}`);
    });
    return slot ?? fail(`"${field}" must be a path that starts with "/"`);
  };
  const add = (slot: Slot, node: YamlNode): void => {
    const old = 'mapping' in slot ? read(slot) : undefined;
    if (old !== undefined) recordReplacement(node, old, operation);
    if ('mapping' in slot) slot.mapping.entries.set(slot.key, node);
    else slot.list.items.splice(slot.token === '-' ? Infinity : indexOf(slot, slot.list.items.length + 1), 0, node);
    respellCollection('mapping' in slot ? slot.mapping : slot.list);
  };
  const remove = (slot: Slot): YamlNode => {
    const node = read(slot) ?? fail('there is nothing to remove');
    if ('mapping' in slot) {
      slot.mapping.entries.delete(slot.key);
      recordRemoval(slot.mapping, slot.key, node, operation);
    } else {
      const index = indexOf(slot, slot.list.items.length);
      slot.list.items.splice(index, 1);
      recordRemoval(slot.list, index, node, operation);
    }
    respellCollection('mapping' in slot ? slot.mapping : slot.list);
    return node;
  };

  const depthOf = (field: 'path' | 'from'): number => textOf(child(operation, field)).split('/').length - 1;
  if (op === 'add' || op === 'replace') checkDepth(depthOf('path') + heightOf(value), operation);

  if (op === 'add') {
    add(slotAt('path'), value);
  } else if (op === 'remove') {
    remove(slotAt('path'));
  } else if (op === 'replace' && textOf(child(operation, 'path')) === '' && value.type === 'mapping') {
    recordReplacement(value, object, operation);
    Object.assign(object, { entries: value.entries, removed: value.removed });
  } else if (op === 'replace') {
    const slot = slotAt('path');
    if ('mapping' in slot) return add(slot, value);
    recordReplacement(value, read(slot)!, operation);
    slot.list.items[indexOf(slot, slot.list.items.length)] = value;
  } else if (op === 'move') {
    const node = remove(slotAt('from'));
    if (depthOf('path') > depthOf('from')) checkDepth(depthOf('path') + heightOf(node), operation);
    recordCopy(node, operation);
    add(slotAt('path'), node);
  } else if (op === 'copy') {
    const node = read(slotAt('from')) ?? nothing;
    copyBudget.addCopy(node, depthOf('path'), operation);
    const copy = cloneNode(node);
    recordCopy(copy, operation);
    add(slotAt('path'), copy);
  } else if (op === 'test') {
    if (!sameContent(value, read(slotAt('path')) ?? nothing)) fail('it holds another value');
  } else {
    throw errorAt(operation, '"op" must be add, remove, replace, move, copy or test');
  }
}
