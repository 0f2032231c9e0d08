// Pairs each line of a build's YAML with the write that set it, as `git blame` does.
import type { Json, JsonObject } from '../../core/json/data.js';
import { setOwn } from '../../core/json/data.js';
import type { Manifests } from '../../core/object.js';
import { MASK } from '../../core/redaction.js';
import { locate, type Place, type ScalarNode, type YamlNode } from '../../yaml/nodes.js';
import { parseDocuments } from '../../yaml/parse.js';
import { stringify } from '../../yaml/stringify.js';
import type { BuiltYaml } from '../build.js';
import { dataOf } from '../output.js';
import { partsOf } from '../resource/history.js';
import type { Resource } from '../resource/resource.js';
import { type BlameEntry, type BlameWrite, deletionsOf, describeWrite, referenceTo } from './blame.js';
import { type BlameTarget, resourcesNamed } from './find-resource.js';
import { type Histories, historiesOf } from './histories.js';
import { scalarsIn } from './scalars.js';
import { secretValuesOf } from './secret-values.js';
import { authored } from './trace.js';

/** One object as `build` prints it, with its Secret values masked. Each line has the last write to what it holds. */
export interface BlamedDocument {
  object: BlameEntry['object'];
  lines: (BlameWrite & { text: string })[];
}

/**
 * Gives the lines of one object's YAML, or of every object's, each with the place that set it. An object that a patch has
 * deleted has none.
 *
 * @example
 * for (const { lines } of blameLines(built, 'deploy/web')) for (const { file, line, text } of lines) console.log(file, line, text);
 */
export function blameLines(built: Manifests | BuiltYaml, object?: BlameTarget): BlamedDocument[] {
  const histories = historiesOf(built);
  const resources = object === undefined ? histories.resources : resourcesNamed(histories.resources, object);
  if (resources.length === 0 && object !== undefined) deletionsOf(histories, object);
  return resources.map((resource) => {
    const text = stringify(maskedData(resource, histories));
    const places = new Map<number, YamlNode>();
    placeLines(parseDocuments(text, { dialect: 'kustomize' })[0]!, resource.node, undefined, places);
    let write = describeWrite(authored(resource.node));
    let block: ScalarNode | undefined;
    const lines = text
      .split('\n')
      .slice(0, -1)
      .map((line, index) => {
        const node = places.get(index + 1);
        if (node !== undefined) {
          write = describeWrite(authored(node));
          block = isBlockAsWritten(node) && /\|[-+\d]*$/.test(line) ? node : undefined;
        } else if (block !== undefined) {
          write = { ...write, line: write.line! + 1, column: 1 };
        }
        return { ...write, text: line };
      });
    return { object: referenceTo(resource), lines };
  });
}

/** Whether a node is a `|` block whose lines still follow its key in the author's file. Any other scalar has one place. */
function isBlockAsWritten(node: YamlNode): node is ScalarNode {
  if (node.type !== 'scalar' || node.authored !== 'literal' || authored(node) !== node) return false;
  const lines = node.text.trimEnd().split('\n');
  const [, ...written] = node.source.text.slice(node.offset).split('\n', lines.length + 1);
  return lines.every((line, index) => written[index]?.trim() === line.trim());
}

function maskedData(resource: Resource, histories: Histories): Json {
  const data = dataOf(resource.node, histories.context);
  const secrets = secretValuesOf(histories.context);
  for (const [path, node] of scalarsIn(resource.node, [])) {
    if (!secrets.has(resource, path, node)) continue;
    const parent = path.slice(0, -1).reduce((held, key) => (held as JsonObject)[key]!, data);
    setOwn(parent as JsonObject, String(path.at(-1)), MASK);
  }
  return data;
}

/** Walks the printed tree beside the built one. Where a line starts several nodes, as `- name: app` does, the innermost counts. */
function placeLines(
  printed: YamlNode,
  built: YamlNode,
  key: string | number | undefined,
  places: Map<number, YamlNode>,
): void {
  places.set(locate(printed).line!, isWrittenAsKey(built, key) ? built : (firstScalarIn(built) ?? built));
  if (printed.type === 'scalar' || built.type === 'scalar') return;
  const parts = partsOf(built);
  for (const [name, part] of partsOf(printed)) if (parts.has(name)) placeLines(part, parts.get(name)!, name, places);
}

function firstScalarIn(node: YamlNode): YamlNode | undefined {
  const [first] = scalarsIn(node, []);
  return first?.[1];
}

/** A mapping that a transformer created, such as `labels`, has only its parent's place, so its first value stands for it. */
function isWrittenAsKey({ source, offset }: Place, key: string | number | undefined): boolean {
  return typeof key === 'string' && [0, 1].some((quote) => source.text.startsWith(key, offset + quote));
}
