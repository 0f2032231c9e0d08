import { describePlace, type Place } from '../../yaml/nodes.js';
import type { KustomizationConfig } from '../config/shapes.js';
import type { Effects } from './effects.js';

/** Notes the settings of a kustomization that the file alone shows to have no effect, whatever its objects are. */
export function noteIdleSettings(kustomization: KustomizationConfig, effects: Effects): void {
  const { generatorOptions: options, helmGlobals, placeOf } = kustomization;
  const generators = kustomization.configMapGenerator.length + kustomization.secretGenerator.length;
  const hasOptions =
    options.disableNameSuffixHash || options.immutable || options.labels.size + options.annotations.size > 0;
  if (hasOptions && generators === 0)
    effects.note(
      placeOf('generatorOptions'),
      false,
      "generatorOptions reach only this file's own generators, and it has none",
    );
  const charts = kustomization.helmCharts.length + kustomization.helmChartInflationGenerator.length;
  if (helmGlobals.chartHome + helmGlobals.configHome !== '' && charts === 0)
    effects.note(placeOf('helmGlobals'), false, "helmGlobals reach only this file's own charts, and it has none");

  noteOverridden(kustomization.replicas, ({ name }) => name, effects);
  // After an entry with `newName`, the same name may mean other images.
  const images = [...kustomization.images, ...kustomization.imageTags];
  const retagging = images.filter(({ newName, newTag, digest }) => newName === '' && newTag + digest !== '');
  noteOverridden(retagging, ({ name }) => name.text, effects);
}

/** Notes each entry whose work a later one of the same name undoes. */
function noteOverridden<Entry extends { place: Place }>(
  entries: readonly Entry[],
  nameOf: (entry: Entry) => string,
  effects: Effects,
): void {
  const last = new Map(entries.map((entry) => [nameOf(entry), entry]));
  for (const entry of entries) {
    const winner = last.get(nameOf(entry))!;
    if (winner !== entry)
      effects.noteVoid(entry.place, `the entry at ${describePlace(winner.place)} overrides this one`);
  }
}
