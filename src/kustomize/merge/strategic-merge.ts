import { getOwn } from '../../core/data.js';
import { errorAt, type MappingNode, type ScalarNode, type SequenceNode, type YamlNode } from '../../yaml/nodes.js';
import type { BuildContext } from '../context.js';
import type { MergeSchema } from '../tables/built-in-kinds.js';
import { child, describeType, isEmptyCollection, isNull, present, textOf } from '../tree.js';
import { mergeKeyedItems, mergeScalarItems } from './merge-lists.js';

type Directive = 'delete' | 'replace' | 'merge';

/**
 * kustomize's strategic merge, which is not the API server's. It edits `target`, takes nodes from `patch`, and gives
 * the result, or `undefined` for a value that is to go. It visits the whole target, even far from the patch.
 */
export function strategicMerge(
  target: YamlNode | undefined,
  patch: YamlNode | undefined,
  schema: MergeSchema | undefined,
  context: BuildContext,
): YamlNode | undefined {
  if (patch !== undefined && isNull(patch)) return undefined;
  const held = present(target);
  if (patch === undefined) {
    // A null that is spelled out survives, and a key with no value does not.
    if (held === undefined) return textOf(target) === '' ? undefined : target;
    if (held.type === 'scalar') return held;
  } else if (held !== undefined && held.type !== patch.type) {
    throw errorAt(patch, `the patch has ${describeType(patch)} here, where the object has ${describeType(held)}`);
  }

  const node = (patch ?? held)!;
  if (node.type === 'scalar') return inStyleOf(target, node);
  if (node.type === 'mapping')
    return mergeMapping(held as MappingNode | undefined, patch as MappingNode | undefined, schema, context);
  if (schema?.mergeKeys === undefined) return inFlowOf(held, node);
  return mergeSequence(held as SequenceNode | undefined, patch as SequenceNode | undefined, schema, context);
}

function mergeMapping(
  target: MappingNode | undefined,
  patch: MappingNode | undefined,
  schema: MergeSchema | undefined,
  context: BuildContext,
): YamlNode | undefined {
  const directive = takeDirective(patch);
  if (directive === 'delete') return undefined;
  const known = schema ?? schemaOf(target, context) ?? schemaOf(patch, context);
  // What the patch adds is merged with nothing, which settles the nulls and directives inside it.
  const isNew = target === undefined || directive === 'replace';
  const merged = isNew ? inFlowOf(target, patch!) : target;
  if (patch !== undefined && merged.entries.size === 0) merged.flow = patch.flow;

  const mergeField = (key: string): void => {
    const value = strategicMerge(
      isNew ? undefined : merged.entries.get(key),
      patch?.entries.get(key),
      getOwn(known?.fields, key),
      context,
    );
    if (value === undefined) merged.entries.delete(key);
    else merged.entries.set(key, value);
  };
  for (const key of patch === undefined
    ? merged.entries.keys()
    : new Set([...merged.entries.keys(), ...patch.entries.keys()])) {
    mergeField(key);
  }
  return merged;
}

function mergeSequence(
  target: SequenceNode | undefined,
  patch: SequenceNode | undefined,
  schema: MergeSchema,
  context: BuildContext,
): YamlNode | undefined {
  const directive = takeListDirective(patch);
  if (directive === 'delete') return undefined;
  const held = directive === 'replace' ? [] : (target?.items ?? []);
  const added = patch?.items ?? [];
  const { mergeKeys = [] } = schema;
  const merged = target ?? patch!;
  merged.items =
    mergeKeys.length === 0
      ? mergeScalarItems(held, added)
      : mergeKeyedItems(held, added, mergeKeys, (old, item) => strategicMerge(old, item, schema, context));
  return merged;
}

/** Where there is no schema, a mapping that names its own kind supplies one, as a Pod inside a custom resource does. */
function schemaOf(node: MappingNode | undefined, { schemas }: BuildContext): MergeSchema | undefined {
  const kind = node?.entries.get('kind');
  return kind === undefined ? undefined : schemas.get(`${textOf(child(node, 'apiVersion'))} ${textOf(kind)}`)?.merge;
}

function takeDirective(patch: MappingNode | undefined): Directive {
  const node = patch?.entries.get('$patch');
  if (node === undefined) return 'merge';
  patch!.entries.delete('$patch');
  const directive = textOf(node);
  if (directive === 'delete' || directive === 'replace' || directive === 'merge') return directive;
  throw errorAt(node, '$patch must be delete, replace or merge');
}

/** An item that holds nothing but `$patch` speaks for the whole list. */
function takeListDirective(patch: SequenceNode | undefined): Directive {
  const index =
    patch?.items.findIndex(
      (item) => item.type === 'mapping' && item.entries.size === 1 && item.entries.has('$patch'),
    ) ?? -1;
  return index < 0 ? 'merge' : takeDirective(patch!.items.splice(index, 1)[0] as MappingNode);
}

/** A new value takes the old one's quotes. Gaining them makes it a string, and losing them leaves it one. */
function inStyleOf(old: YamlNode | undefined, value: ScalarNode): ScalarNode {
  if (old?.type !== 'scalar') return value;
  if (value.style !== 'plain') value.tag ??= '!!str';
  value.style = old.style;
  return value;
}

function inFlowOf<Node extends MappingNode | SequenceNode>(old: YamlNode | undefined, value: Node): Node {
  if (old !== undefined && old.type !== 'scalar' && !isEmptyCollection(old)) value.flow = old.flow;
  return value;
}
