// Two objects with no `---` between them read as one mapping with repeated keys, in which the first object is lost.
import { type Warning, warningAt } from '../core/source.js';
import { locate, type YamlNode } from '../yaml/nodes.js';
import type { RepeatedKey } from '../yaml/read/cursor.js';

/** The warnings for a document's repeated keys. Those that together are another object get one. */
export function warningsOfRepeats(repeats: readonly RepeatedKey[], document: YamlNode | undefined): Warning[] {
  const warnings: Warning[] = [];
  const runs: Map<string, RepeatedKey>[] = [];
  for (const repeat of repeats) {
    if (repeat.mapping !== document) warnings.push(repeat.warning);
    else if (runs.at(-1)?.has(repeat.key) === false) runs.at(-1)!.set(repeat.key, repeat);
    else runs.push(new Map([[repeat.key, repeat]]));
  }
  let start = document?.offset;
  for (const run of runs) {
    const all = [...run.values()];
    if (run.has('kind') && run.has('metadata')) {
      const { place } = all[0]!;
      const [, kind = 'object'] = /^kind: *["']?(\w+)/m.exec(place.source.text.slice(start, place.offset)) ?? [];
      const problem = `another object starts here, so the ${kind} before it is lost; put --- before this line`;
      warnings.push(warningAt(problem, locate(place)));
      start = place.offset;
    } else {
      for (const { warning } of all) warnings.push(warning);
    }
  }
  return warnings.sort((a, b) => a.line! - b.line!);
}
