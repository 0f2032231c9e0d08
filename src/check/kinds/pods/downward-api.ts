// The fields of a Pod and the resources of a container that a variable or a file may show.
import type { Field } from '../../field.js';
import { fields, oneOf, required, type Rule } from '../../rules/combinators.js';
import { QUALIFIED_NAME } from '../../rules/formats.js';

const RESOURCES = ['limits', 'requests'].flatMap((list) =>
  ['cpu', 'memory', 'ephemeral-storage'].map((name) => `${list}.${name}`),
);
const CPU_DIVISORS = ['1m', '1'];
const BYTE_DIVISORS = ['1', '1k', '1M', '1G', '1T', '1P', '1E', '1Ki', '1Mi', '1Gi', '1Ti', '1Pi', '1Ei'];

/** An `ObjectFieldSelector` that may name these paths, or one label or annotation, as in `metadata.labels['app']`. */
export function fieldRefTo(...paths: readonly string[]): Rule {
  const wholeField = oneOf('metadata.name', 'metadata.namespace', 'metadata.uid', ...paths);
  return fields({
    apiVersion: oneOf('v1'),
    fieldPath: required((path) => {
      const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/s.exec(path.text) ?? [];
      // `spec.host` is an older name of `spec.nodeName`.
      if (path.text === 'spec.host' && paths.includes('spec.nodeName')) return;
      if (map === undefined) wholeField(path);
      else if (!QUALIFIED_NAME.accepts(map === 'labels' ? key : key.toLowerCase()))
        path.refuseValue(`has a key that is not ${QUALIFIED_NAME.description}`);
    }),
  });
}

export const resourceFieldRef: Rule = fields(
  {
    resource: required((resource) => {
      if (!/^(?:limits|requests)\.hugepages-/.test(resource.text)) oneOf(...RESOURCES)(resource);
    }),
  },
  checkDivisor,
);

function checkDivisor(selector: Field): void {
  const divisor = selector.at('divisor');
  const allowed = selector.at('resource').text.endsWith('.cpu') ? CPU_DIVISORS : BYTE_DIVISORS;
  if (divisor.quantity?.equals(0) === false && !allowed.includes(divisor.quantity.toString()))
    divisor.refuseValue(`is not one of ${allowed.join(', ')}`);
}
