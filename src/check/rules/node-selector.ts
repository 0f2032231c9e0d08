// `NodeSelector`, which Pods' affinity and PersistentVolumes share.
import { each, fields, oneOf, required, type Rule, since, when } from './combinators.js';
import { dnsSubdomain, labelValue, qualifiedName } from './formats.js';

/** Refuses a requirement with one of the operators, unless it has a number of values that `accepts` takes. */
function valuesFor(operators: readonly string[], accepts: (count: number) => boolean, problem: string): Rule {
  return (requirement) => {
    const [operator, values] = [requirement.at('operator').text, requirement.at('values')];
    if (operators.includes(operator) && !accepts(values.size))
      values.refuse(`${problem} with the operator ${operator}`);
  };
}

/** A term whose values need not be label values, as in a Pod's preferred affinity. */
export const nodeSelectorTerm: Rule = fields({
  matchExpressions: each(
    { key: qualifiedName, operator: oneOf('In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt') },
    valuesFor(['In', 'NotIn'], (count) => count > 0, 'is required'),
    valuesFor(['Exists', 'DoesNotExist'], (count) => count === 0, 'may not be set'),
    valuesFor(['Gt', 'Lt'], (count) => count === 1, 'must have exactly one item'),
  ),
  matchFields: each(
    { key: oneOf('metadata.name'), operator: oneOf('In', 'NotIn'), values: each(dnsSubdomain) },
    valuesFor(['In', 'NotIn'], (count) => count === 1, 'must have exactly one item'),
  ),
});

const labelValues: Rule = each({ matchExpressions: each({ values: each(labelValue) }) });

export const nodeSelector: Rule = fields({
  nodeSelectorTerms: required(
    each(nodeSelectorTerm),
    // An update may keep values that an older server let in.
    since(
      33,
      when((terms) => terms.old?.equals(terms) !== true, labelValues),
    ),
  ),
});
