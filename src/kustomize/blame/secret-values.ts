// Tells which values of a build are masked: those of its Secrets, and the copies that replacements and vars made.
import { addToGroup } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import { isSecret, isSecretField } from '../../core/redaction.js';
import type { Place, ScalarNode, YamlNode } from '../../yaml/nodes.js';
import type { BuildContext } from '../context.js';
import { partsOf } from '../resource/history.js';
import type { Resource } from '../resource/resource.js';
import { scalarsIn } from './scalars.js';

/**
 * A copy is known by its history, which leads to a value that a Secret has held. The Secret may since have got another
 * value, or have left the build.
 */
export class SecretValues {
  readonly #secrets: readonly Resource[];
  #isIndexed = false;
  /** The places at which the Secrets' values were written out. */
  readonly #written = new Map<Place['source'], Set<number>>();
  /** The `earlier` of each value that was copied into a Secret. Its place would not do, since a var serves many fields. */
  readonly #copiedIn = new Set<Place['earlier']>();
  /** Data from a caller's code has no text, so that many values share one place. A copy must also contain one of these. */
  readonly #unplaced = new Map<Place['source'], string[]>();

  constructor(resources: readonly Resource[]) {
    this.#secrets = resources.filter(isSecret);
  }

  get isEmpty(): boolean {
    return this.#secrets.length === 0;
  }

  has(resource: Resource, path: FieldPath, node: ScalarNode): boolean {
    if (isSecret(resource) && isSecretField(path, node.text)) return true;
    // A value that was written only once is no copy.
    if (node.earlier === undefined || this.isEmpty) return false;
    if (!this.#isIndexed) for (const secret of this.#secrets) this.#index(secret.node, []);
    this.#isIndexed = true;
    return historyFrom(node, () => true).some(
      ({ source, offset, earlier }) =>
        this.#copiedIn.has(earlier) ||
        this.#written.get(source)?.has(offset) ||
        this.#unplaced.get(source)?.some((text) => node.text.includes(text)),
    );
  }

  /** The fields of an object of another kind that hold a Secret's value. */
  copiesIn(resource: Resource): FieldPath[] {
    // Listing every path is slow for a large CRD, and few of those have a value that was written twice.
    if (isSecret(resource) || this.isEmpty || !hasHistory(resource.node)) return [];
    return [...scalarsIn(resource.node, [])].flatMap(([path, node]) => (this.has(resource, path, node) ? [path] : []));
  }

  #index(node: YamlNode, path: FieldPath): void {
    if (node.type !== 'scalar') {
      for (const [key, part] of partsOf(node)) this.#index(part, [...path, key]);
      for (const removal of node.removed ?? []) this.#index(removal.node, [...path, removal.key]);
    } else if (isSecretField(path, node.text)) {
      // What was copied into a Secret, such as a Service's name, does not become confidential where it came from.
      for (const { source, offset, earlier } of historyFrom(node, (place) => !place.wasCopied)) {
        if (earlier?.some((place) => place.wasCopied)) this.#copiedIn.add(earlier);
        else if (source.text !== '') this.#written.set(source, (this.#written.get(source) ?? new Set()).add(offset));
        else if (node.text !== '') addToGroup(this.#unplaced, source, node.text);
      }
    }
  }
}

function hasHistory(node: YamlNode): boolean {
  if (node.type === 'scalar') return node.earlier !== undefined;
  for (const part of node.type === 'sequence' ? node.items : node.entries.values()) if (hasHistory(part)) return true;
  return false;
}

/** A scalar's place, and the earlier ones that it leads to through places that are `followed`. */
function historyFrom(node: ScalarNode, isFollowed: (place: Place) => boolean): Place[] {
  const places: Place[] = [node];
  const visited = new Set<Place['earlier']>();
  for (const { earlier } of places) {
    if (earlier === undefined || visited.has(earlier)) continue;
    visited.add(earlier);
    for (const place of earlier) if (isFollowed(place)) places.push(place);
  }
  return places;
}

const byBuild = new WeakMap<BuildContext, SecretValues>();

/** Called once a build has its last values. `resources` include the `local-config` objects, which the output lacks. */
export function collectSecretValues(resources: readonly Resource[], context: BuildContext): void {
  byBuild.set(context, new SecretValues([...resources, ...context.deleted.map(({ resource }) => resource)]));
}

export function secretValuesOf(context: BuildContext): SecretValues {
  return byBuild.get(context)!;
}
