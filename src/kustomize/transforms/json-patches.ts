import { cloneNode, errorAt, type YamlNode } from '../../yaml/nodes.js';
import { toData } from '../../yaml/parse.js';
import type { ScalarValue } from '../../yaml/read/resolve.js';
import type { BuildContext } from '../context.js';
import { applyOperation } from '../merge/json-patch.js';
import { respellAsData, rewrittenValue } from '../resource/round-trip.js';
import type { ResourceSelector } from '../resource/select.js';
import { mindingNames, type Transform } from './transform.js';

/** Only `patches` records an object's earlier name, so references do not follow a rename by `patchesJson6902`. */
export function patchSelected(
  operations: YamlNode[],
  selector: ResourceSelector,
  { remembersIds }: { remembersIds: boolean },
  context: BuildContext,
): Transform {
  for (const operation of operations) {
    if (operation.type !== 'mapping') throw errorAt(operation, 'an operation must be a mapping, with "op" and "path"');
    respellAsData(operation, context, (scalar) => toData(scalar, 'kubectl') as ScalarValue);
  }
  return mindingNames((resources) => {
    for (const resource of selector.candidates(resources, context.names).filter((each) => selector.targets(each))) {
      if (remembersIds) resource.rememberId();
      resource.node = cloneNode(resource.node);
      respellAsData(resource.node, context, (scalar, inFlow) => rewrittenValue(scalar, inFlow, context));
      const { name, namespace } = resource;
      const title = resource.toString();
      for (const operation of operations) applyOperation(resource.node, operation, title, context.growth);
      if (resource.name !== name || resource.namespace !== namespace) context.names.renamed(resources, resource);
      if (remembersIds) resource.settleAnnotations();
    }
  });
}
