// A field spec that repeats a default's path for one kind can displace that default (see `mergeConfigs`). A prefix or
// a label then reaches only that kind.
import type { Place, YamlNode } from '../../yaml/nodes.js';
import type { Located } from '../config/decode.js';
import type { KustomizationConfig } from '../config/shapes.js';
import { DEFAULT_CONFIG, type TransformerConfig } from '../config/transformer-config.js';
import type { FieldSpec } from '../resource/field-spec.js';
import { matchesGvk } from '../resource/resource-id.js';
import type { Resource } from '../resource/resource.js';
import { child, textOf } from '../resource/tree.js';
import { keepsItsName } from '../transformers/prefix-suffix.js';
import type { Suspicions } from './suspicions.js';

/** Whether a field of the output lacks what a transformer was to write there. */
type Lacks = (field: YamlNode | undefined) => boolean;

/** Called before a kustomization's built-in transformers run with these field specs. */
export function suspectHiddenDefaults(
  kustomization: KustomizationConfig,
  config: TransformerConfig,
  resources: readonly Resource[],
  suspicions: Suspicions,
): void {
  if (config === DEFAULT_CONFIG) return;
  const { namePrefix, nameSuffix, labels, commonLabels, commonAnnotations } = kustomization;
  const selectorLabels = labels.filter(({ includeSelectors }) => includeSelectors).map(({ pairs }) => pairs);
  for (const [section, lacks] of [
    ['namePrefix', lacksText(namePrefix)],
    ['nameSuffix', lacksText(nameSuffix)],
    ['commonLabels', lacksKey([commonLabels, ...selectorLabels])],
    ['commonAnnotations', lacksKey([commonAnnotations])],
  ] as const) {
    if (lacks === undefined) continue;
    for (const hidden of DEFAULT_CONFIG[section].filter((spec) => !config[section].includes(spec))) {
      const samePath: (FieldSpec & { place?: Place })[] = config[section].filter(({ path }) => path === hidden.path);
      const place = samePath.find((spec) => matchesGvk(hidden, spec))?.place ?? kustomization.place;
      for (const resource of resources) {
        const { id } = resource;
        if (!matchesGvk(hidden, id) || samePath.some((spec) => matchesGvk(spec, id))) continue;
        if (hidden.path === 'metadata/name' && keepsItsName(id)) continue;
        const loss = {
          topic: section,
          place,
          lost: `this field spec displaces the default for ${hidden.path}, so ${section} does not reach that field of a ${id.kind}`,
          mend: 'remove it, since the default covers its kind too',
        };
        suspicions.about(resource).add('object', {
          confirm(object) {
            const field = hidden.path.split('/').reduce<YamlNode | undefined>(child, object);
            const isReached = field !== undefined || (hidden.create && !hidden.path.includes('[]'));
            return isReached && lacks(field) ? [loss] : [];
          },
        });
      }
    }
  }
}

function lacksText({ text }: Located): Lacks | undefined {
  return text === '' ? undefined : (field) => !textOf(field).includes(text);
}

function lacksKey(mappings: readonly ReadonlyMap<string, Located>[]): Lacks | undefined {
  const keys = mappings.flatMap((each) => [...each.keys()]);
  return keys.length === 0 ? undefined : (field) => keys.some((key) => child(field, key) === undefined);
}
