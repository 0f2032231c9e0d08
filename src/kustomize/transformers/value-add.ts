import { errorAt, type Place } from '../../yaml/nodes.js';
import type { SelectorConfig } from '../config/shapes.js';
import type { Effects } from '../effects/effects.js';
import { visitPath } from '../resource/field-spec.js';
import type { Transformer } from '../resource/resmap.js';
import { ResourceSelector } from '../resource/select.js';
import { describeType, setText } from '../resource/tree.js';
import { setNamespace } from './namespace.js';

export interface ValueTarget {
  selector: SelectorConfig | undefined;
  fieldPath: string;
  /**
   * If the field holds a file path, the position (from 1) at which the value is inserted. 0 replaces the whole field.
   */
  filePathPosition: number;
}

/** kustomize's `ValueAddTransformer`, which writes one value into fields, or into the file paths that they hold. */
export function addValue(value: string, targets: readonly ValueTarget[], place: Place, effects: Effects): Transformer {
  if (targets.length === 0) throw errorAt(place, 'this transformer needs targets');
  return async (resources) => {
    for (const { selector, fieldPath, filePathPosition } of targets) {
      const compiled = selector && (await ResourceSelector.compile(selector));
      const selected = resources.filter((resource) => compiled?.targets(resource) ?? true);
      if (compiled !== undefined) effects.noteSelector('selector', compiled, selected.length > 0, resources);
      if (fieldPath === 'metadata/namespace') {
        await setNamespace({ namespace: value, place, fieldSpecs: [] }, effects)(selected);
        continue;
      }
      for (const resource of selected) {
        visitPath(resource, fieldPath, 'scalar', (field) => {
          if (field.type !== 'scalar')
            throw errorAt(field, `${fieldPath} must be a string, not ${describeType(field)}`);
          const names = field.text.split('/').filter((name) => name !== '');
          const inserted =
            (field.text.startsWith('/') ? '/' : '') + names.toSpliced(filePathPosition - 1, 0, value).join('/');
          setText(field, filePathPosition > 0 ? inserted : value, place);
        });
      }
    }
  };
}
