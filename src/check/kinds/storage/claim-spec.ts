// The spec of a PersistentVolumeClaim, which ephemeral volumes and StatefulSets hold too.
import type { Field } from '../../field.js';
import {
  all,
  each,
  fields,
  oneOf,
  pointerDefaultsTo,
  positiveQuantity,
  required,
  type Rule,
  since,
  unlessEmpty,
} from '../../rules/combinators.js';
import { dnsLabel, dnsSubdomain } from '../../rules/formats.js';
import { labelSelector } from '../../rules/metadata.js';

export const accessModes: Rule = required(
  each(oneOf('ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod')),
  (modes) => {
    const names = new Set(modes.parts.map(({ text }) => text));
    if (names.has('ReadWriteOncePod') && names.size > 1) modes.refuse('may have no other mode beside ReadWriteOncePod');
  },
);

export const volumeMode: Rule = oneOf('Filesystem', 'Block');

const dataSource: Rule = fields(
  { name: required(), kind: required(), apiGroup: unlessEmpty(dnsSubdomain) },
  (source) => {
    const kind = source.at('kind');
    if (source.at('apiGroup').isEmpty && !kind.isEmpty && kind.text !== 'PersistentVolumeClaim')
      kind.refuseValue('needs an apiGroup; only a PersistentVolumeClaim has none');
  },
);

/** The defaults of a claim's `spec`. */
export const claimSpecDefaults: Rule = fields({ volumeMode: pointerDefaultsTo('Filesystem') });

/** The rules of a claim's `spec`. */
export const claimSpec: Rule = fields(
  {
    accessModes,
    selector: labelSelector,
    storageClassName: unlessEmpty(dnsSubdomain),
    volumeMode,
    dataSource,
    dataSourceRef: all(dataSource, { namespace: unlessEmpty(dnsLabel) }),
    volumeAttributesClassName: since(34, unlessEmpty(dnsSubdomain)),
  },
  (spec) => required(positiveQuantity)(spec.at('resources', 'requests', 'storage')),
  checkSourcesAgree,
);

function checkSourcesAgree(spec: Field): void {
  const [source, reference] = [spec.at('dataSource'), spec.at('dataSourceRef')];
  if (!source.isSet || !reference.isSet) return;
  if (!reference.at('namespace').isEmpty)
    source.given(reference.at('namespace')).refuse('may not be set when dataSourceRef has a namespace');
  else if (['apiGroup', 'kind', 'name'].some((key) => source.at(key).value !== reference.at(key).value))
    source.given(reference.at('name'), reference.at('kind')).refuse('must name the same object as dataSourceRef');
}
