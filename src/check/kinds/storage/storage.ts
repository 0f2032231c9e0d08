// Volumes and claims, and the classes and drivers that provide them.
import { isLabelKey } from '../../../core/names.js';
import { byteLength } from '../../../core/text.js';
import type { Field } from '../../field.js';
import {
  all,
  atMostItems,
  between,
  each,
  fields,
  immutable,
  oneOf,
  pointerDefaultsTo,
  required,
  type Rule,
  unique,
  uniqueBy,
  unlessEmpty,
} from '../../rules/combinators.js';
import { hasFormat, QUALIFIED_NAME, qualifiedName } from '../../rules/formats.js';
import type { Family } from '../kind-rules.js';
import { CLAIM } from './claim.js';
import { PERSISTENT_VOLUME } from './persistent-volume.js';

const MAX_PARAMETER_BYTES = 256 * 1024;

/** A provisioner's name may have capitals in its prefix too. */
const provisioner: Rule = required(hasFormat({ ...QUALIFIED_NAME, accepts: (text) => isLabelKey(text.toLowerCase()) }));

const parameters: Rule = all(atMostItems(512), immutable, (field) => {
  if (field.at('').isSet) field.refuse('may not have an empty key');
  const bytes = field.parts.reduce((sum, { key, text }) => sum + byteLength(key + text), 0);
  if (bytes > MAX_PARAMETER_BYTES) field.refuse(`take ${bytes} bytes in all, and may take ${MAX_PARAMETER_BYTES}`);
});

const allowedTopologies: Rule = all(
  each({
    matchLabelExpressions: required(
      each({ key: qualifiedName, values: required(uniqueBy(({ text }) => text)) }),
      unique('key'),
    ),
  }),
  uniqueBy(identityOfTerm),
);

const tokenRequests: Rule = all(
  each({ expirationSeconds: between(600, 2 ** 32) }),
  uniqueBy((request) => request.at('audience').text, 'has the audience of an earlier request'),
);

export const STORAGE: Family = {
  PersistentVolumeClaim: CLAIM,
  PersistentVolume: PERSISTENT_VOLUME,
  'StorageClass.storage.k8s.io': {
    isClusterScoped: true,
    hasQualifiedFinalizers: true,
    defaults: fields({ reclaimPolicy: pointerDefaultsTo('Delete'), volumeBindingMode: pointerDefaultsTo('Immediate') }),
    validate: fields({
      provisioner: [provisioner, immutable],
      parameters,
      reclaimPolicy: [unlessEmpty(oneOf('Delete', 'Retain')), immutable],
      volumeBindingMode: [oneOf('Immediate', 'WaitForFirstConsumer'), immutable],
      allowedTopologies,
    }),
  },
  'VolumeAttributesClass.storage.k8s.io': {
    isClusterScoped: true,
    hasQualifiedFinalizers: true,
    validate: fields({ driverName: [provisioner, immutable], parameters: required(parameters) }),
  },
  'CSIDriver.storage.k8s.io': {
    isClusterScoped: true,
    hasQualifiedFinalizers: true,
    defaults: fields({
      spec: fields({
        attachRequired: pointerDefaultsTo(true),
        volumeLifecycleModes: (modes) => modes.set(modes.isEmpty ? ['Persistent'] : modes.value),
      }),
    }),
    validate: fields({
      spec: fields({
        attachRequired: immutable,
        fsGroupPolicy: oneOf('ReadWriteOnceWithFSType', 'File', 'None'),
        volumeLifecycleModes: [each(oneOf('Persistent', 'Ephemeral')), immutable],
        tokenRequests,
      }),
    }),
  },
};

/** Two terms are the same whatever the order of their keys and values. */
function identityOfTerm(term: Field): string {
  const requirements = term.at('matchLabelExpressions').parts.map((requirement) => {
    const values = requirement.at('values').parts.map(({ text }) => text);
    return JSON.stringify([requirement.at('key').text, values.sort()]);
  });
  return requirements.sort().join();
}
