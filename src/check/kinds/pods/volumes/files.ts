// The volume sources whose files the kubelet writes from other objects, or from the Pod itself.
import type { Field } from '../../../field.js';
import {
  all,
  atMostOneOf,
  between,
  each,
  exactlyOneOf,
  fields,
  refuseRepeats,
  required,
  type Rule,
  satisfies,
  type Shape,
  since,
} from '../../../rules/combinators.js';
import { projectedPath } from '../../../rules/paths.js';
import { fieldRefTo, resourceFieldRef } from '../downward-api.js';

const [MIN_TOKEN_SECONDS, MAX_TOKEN_SECONDS] = [600, 2 ** 32];

const mode = satisfies(
  ({ number }) => number >= 0 && number <= 0o777,
  'is not a file mode, from 0 to 511; an octal number needs a leading zero, as in 0644',
);

const keyItems = each({ key: required(), path: required(projectedPath), mode });

const downwardItems = each(
  {
    path: required(projectedPath),
    mode,
    fieldRef: fieldRefTo('metadata.labels', 'metadata.annotations'),
    resourceFieldRef: all(resourceFieldRef, { containerName: required() }),
  },
  exactlyOneOf('fieldRef', 'resourceFieldRef'),
);

const projections: Rule = each(
  {
    configMap: fields({ name: required(), items: keyItems }),
    secret: fields({ name: required(), items: keyItems }),
    downwardAPI: fields({ items: downwardItems }),
    serviceAccountToken: fields({
      path: required(since(30, projectedPath)),
      expirationSeconds: between(MIN_TOKEN_SECONDS, MAX_TOKEN_SECONDS),
    }),
  },
  atMostOneOf('configMap', 'secret', 'downwardAPI', 'serviceAccountToken'),
);

/** The server does not compare a token's path with the others. */
function checkPathsDiffer(sources: Field): void {
  const items = sources.parts.flatMap(({ parts }) => parts.flatMap((source) => source.at('items').parts));
  refuseRepeats(items, 'path', 'is the path of another file in this volume');
}

export const FILE_SOURCES: Shape = {
  configMap: fields({ name: required(), defaultMode: mode, items: keyItems }),
  downwardAPI: fields({ defaultMode: mode, items: downwardItems }),
  projected: fields({ defaultMode: mode, sources: [projections, checkPathsDiffer] }),
  secret: fields({ secretName: required(), defaultMode: mode, items: keyItems }),
};
