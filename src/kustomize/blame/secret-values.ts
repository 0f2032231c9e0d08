import { type FieldPath } from '../../core/json/field-path.js';
import { isSecretField } from '../../core/redaction.js';
import type { Place, ScalarNode } from '../../yaml/nodes.js';
import type { Resource } from '../resource/resource.js';
import { scalarsIn } from './scalars.js';
import { writesTo } from './trace.js';

/** Tells which values of a build are masked: those of its Secrets, and the copies that replacements and vars made. */
export class SecretValues {
  readonly #offsets = new Map<Place['source'], Set<number>>();

  constructor(resources: readonly Resource[]) {
    for (const secret of resources.filter(isSecret)) {
      for (const [path, { source, offset, text }] of scalarsIn(secret.node, []))
        if (isSecretField(path, text) && source.origin?.is !== 'output' && source.text !== '')
          this.#offsets.set(source, (this.#offsets.get(source) ?? new Set<number>()).add(offset));
    }
  }

  has(resource: Resource, path: FieldPath, node: ScalarNode): boolean {
    if (isSecret(resource)) return isSecretField(path, node.text);
    // A value that was written only once is no copy.
    if (node.earlier === undefined || this.#offsets.size === 0) return false;
    return writesTo(node).some(({ source, offset }) => this.#offsets.get(source)?.has(offset));
  }
}

function isSecret({ apiVersion, kind }: Resource): boolean {
  return apiVersion === 'v1' && kind === 'Secret';
}
