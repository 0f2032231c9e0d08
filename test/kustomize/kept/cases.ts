import { chartLosses, harmlessCharts } from './charts.js';
import { generatorLosses, harmlessGenerators } from './generators.js';
import { harmlessPatches, patchLosses } from './patches.js';
import { harmlessReplacements, replacementLosses } from './replacements.js';

/** Each case of a loss, after its title. */
export const keptLosses = [...patchLosses, ...generatorLosses, ...replacementLosses, ...chartLosses].map((each) => [
  each.title,
  each,
]);

/** The files of each input that resembles a loss and is none, after its title. */
export const nearMisses = [harmlessPatches, harmlessGenerators, harmlessReplacements, harmlessCharts].flatMap((each) =>
  Object.entries(each),
);
