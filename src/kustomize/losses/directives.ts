// kustomize knows only the directive `$patch`, and reads it only where it merges. Any other use of a directive ends up
// in the output as a field, which the server refuses or drops.
import type { Place, YamlNode } from '../../yaml/nodes.js';
import type { Resource } from '../resource/resource.js';
import { textOf } from '../resource/tree.js';
import type { Loss, Suspicions } from './suspicions.js';

const NAMES = '\\$(?:patch|retainKeys|setElementOrder|deleteFromPrimitiveList)';
const DIRECTIVE = new RegExp(`^${NAMES}(?:/|$)`);
const DIRECTIVE_HERE = new RegExp(NAMES, 'y');
/** Under these keys an object holds a patch or a schema as its data, as Flux's `patchesStrategicMerge` does. */
const HOLDS_A_PATCH = /patch|^openAPIV3Schema$/i;

export function isDirective(key: string): boolean {
  return key.startsWith('$') && DIRECTIVE.test(key);
}

/** Finds the directives in the output. Only the objects that were made from a text which spells one are searched. */
export function leftDirectives(output: readonly Resource[], { donors, mergePatches }: Suspicions): Loss[] {
  const spelled = new Map<Place['source'], boolean>();
  const spellsOne = (source: Place['source']): boolean => {
    if (!spelled.has(source)) spelled.set(source, spellsDirective(source.text));
    return spelled.get(source)!;
  };
  const losses: Loss[] = [];
  const visit = (node: YamlNode): void => {
    if (node.type === 'sequence') node.items.forEach(visit);
    if (node.type !== 'mapping') return;
    node.entries.forEach((value, key) => {
      if (isDirective(key)) losses.push(lossOf(key, value, node.entries.size === 1, mergePatches.has(value.source)));
      else if (value.type !== 'scalar' && !HOLDS_A_PATCH.test(key)) visit(value);
    });
  };
  for (const resource of output) {
    // A ControllerRevision's data is a patch.
    if (
      (spellsOne(resource.place.source) || donors.get(resource)?.some(spellsOne)) &&
      resource.kind !== 'ControllerRevision'
    )
      visit(resource.node);
  }
  return losses;
}

/** Looking for the rare dollar sign first is several times as fast as one pattern over the whole text. */
function spellsDirective(text: string): boolean {
  for (let offset = text.indexOf('$'); offset >= 0; offset = text.indexOf('$', offset + 1)) {
    DIRECTIVE_HERE.lastIndex = offset;
    if (DIRECTIVE_HERE.test(text)) return true;
  }
  return false;
}

function lossOf(key: string, value: YamlNode, isAlone: boolean, isFromMergePatch: boolean): Loss {
  const [name] = key.split('/');
  const loss = (cause: string, mend: string): Loss => ({
    topic: key,
    place: value,
    lost: `${name} is not carried out but left in the output${cause}`,
    mend,
  });
  if (!isFromMergePatch)
    return loss(
      ', since this is no strategic merge patch',
      'remove it, and make the change with an entry of "patches"',
    );
  if (name === '$retainKeys') return loss('', 'remove it, and set each unwanted key to null');
  if (name === '$setElementOrder') return loss('', 'remove it, and name every item in the list itself, in that order');
  if (name !== '$patch') return loss('', 'remove the items with a JSON patch instead');
  return loss(
    ', and the patch replaces this whole list, which has no merge key',
    isAlone && textOf(value) === 'replace'
      ? 'remove this item'
      : 'write out the whole list without the directive, or use a JSON patch',
  );
}
