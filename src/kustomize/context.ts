import { type Warning, warningAt } from '../core/source.js';
import { locate, type Place } from '../yaml/nodes.js';
import { DIFFERENCES, type Difference } from './differences.js';
import type { BuildHost } from './host.js';
import type { KindSchemas } from './resource.js';
import { BUILT_IN_KINDS } from './tables/built-in-kinds.js';

/** What one build shares across its layers. */
export class BuildContext {
  readonly host: BuildHost;
  readonly schemas: KindSchemas = BUILT_IN_KINDS;
  /** By message, since a base that is included twice would warn twice. */
  readonly #warnings = new Map<string, Warning>();

  constructor(host: BuildHost) {
    this.host = host;
  }

  get warnings(): Warning[] {
    return [...this.#warnings.values()];
  }

  warn(place: Place, text: string): void {
    const warning = warningAt(text, locate(place));
    this.#warnings.set(warning.message, warning);
  }

  /** Records that the result differs from kustomize's here. */
  depart(difference: Difference, place: Place): void {
    const [keelson, kustomize] = DIFFERENCES[difference];
    this.warn(place, `${keelson}; kustomize would ${kustomize}`);
  }
}
