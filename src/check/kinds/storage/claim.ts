import type { Field } from '../../field.js';
import { refuseChanges } from '../../rules/changes.js';
import { all, fields, immutable, onUpdate, type Rule, when } from '../../rules/combinators.js';
import type { KindRules } from '../kind-rules.js';
import { claimSpec, claimSpecDefaults } from './claim-spec.js';

const CLASS_ANNOTATION = 'volume.beta.kubernetes.io/storage-class';
const CANNOT_CHANGE = 'cannot be changed once the claim exists; it would have to be created again';

/** A claim is taken to be bound, so that it may grow and change its volumeAttributesClassName. */
const update: Rule = all(
  {
    spec: fields(
      {
        accessModes: immutable,
        selector: refuseChanges(CANNOT_CHANGE),
        volumeMode: immutable,
        volumeName: when((name) => !name.old!.isEmpty, immutable),
        resources: fields({ limits: immutable }),
      },
      (spec) => checkRequests(spec.at('resources', 'requests')),
      checkSameSource,
    ),
  },
  checkSameClass,
);

export const CLAIM: KindRules = {
  hasQualifiedFinalizers: true,
  defaults: fields({ spec: all(claimSpecDefaults, dropIgnoredSources) }),
  validate: all({ spec: claimSpec }, onUpdate(update)),
};

/** The server drops a source in another namespace, which is alpha, and a lone `dataSource` that is no claim or snapshot. */
function dropIgnoredSources(spec: Field): void {
  const [source, reference] = [spec.at('dataSource'), spec.at('dataSourceRef')];
  const hadSource = spec.old !== undefined && sourceOf(spec.old).isSet;
  if (!reference.at('namespace').isEmpty && !hadSource) reference.set(undefined);
  const named = `${source.at('apiGroup').text}/${source.at('kind').text}`;
  if (!reference.isSet && !['/PersistentVolumeClaim', 'snapshot.storage.k8s.io/VolumeSnapshot'].includes(named))
    source.set(undefined);
}

function sourceOf(spec: Field): Field {
  return spec.at(spec.at('dataSourceRef').isSet ? 'dataSourceRef' : 'dataSource');
}

function checkRequests(requests: Field): void {
  for (const { key } of [...requests.parts, ...requests.old!.parts.filter((old) => !requests.at(old.key).isSet)])
    if (key !== 'storage') immutable(requests.at(key));
  const size = requests.at('storage');
  if (size.quantity && size.quantity.compare(size.old!.quantity ?? 0) < 0)
    size.refuse(`cannot shrink from ${size.old!.quoted}, unless the volume never grew to that size`, 'immutable');
}

/** The server copies each of `dataSource` and `dataSourceRef` to the other, so a manifest may switch between them or drop one. */
function checkSameSource(spec: Field): void {
  const source = sourceOf(spec);
  if (source.isSet && !source.equals(sourceOf(spec.old!))) source.refuse(CANNOT_CHANGE, 'immutable');
}

/** A claim with no class may be given one, and a class may move from the deprecated annotation to the field. */
function checkSameClass(claim: Field): void {
  const [annotation, name] = [
    claim.at('metadata', 'annotations', CLASS_ANNOTATION),
    claim.at('spec', 'storageClassName'),
  ];
  const [oldAnnotation, oldName] = [annotation.old!, name.old!];
  const isMoved = !oldName.isSet && oldAnnotation.isSet && name.value === oldAnnotation.value;
  if (!isMoved || annotation.isSet) immutable(annotation);
  const was = oldName.isSet ? oldName : oldAnnotation;
  if (was.isSet && name.value !== oldName.value && !isMoved)
    name.refuse(`cannot be changed from ${was.quoted}; the claim would have to be created again`, 'immutable');
}
