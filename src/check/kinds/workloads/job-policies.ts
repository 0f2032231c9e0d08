// A Job's `podFailurePolicy` and `successPolicy`.
import type { Field } from '../../field.js';
import { all, atLeast, atMostBytes, atMostItems, each, fields, oneOf, required } from '../../rules/combinators.js';
import { qualifiedName } from '../../rules/formats.js';
import { containersOf, namesOf, namesOneOf } from '../pods/references.js';

const [MAX_RULES, MAX_CONDITIONS, MAX_EXIT_CODES, MAX_INDEXES_BYTES] = [20, 20, 255, 64 * 1024];

const onExitCodes = fields(
  { operator: required(oneOf('In', 'NotIn')), values: required(atMostItems(MAX_EXIT_CODES)) },
  (requirement) => {
    let previous = -Infinity;
    for (const code of requirement.at('values').parts) {
      if (code.number <= previous) code.refuseValue('is not greater than the code before it');
      if (code.number === 0 && requirement.at('operator').text === 'In')
        code.refuseValue('is no failure, and so cannot be used with the operator In');
      previous = code.number;
    }
  },
);

const failureRule = fields(
  {
    action: required(oneOf('FailJob', 'FailIndex', 'Ignore', 'Count')),
    onExitCodes,
    onPodConditions: [
      each({ type: required(qualifiedName), status: oneOf('True', 'False', 'Unknown') }),
      atMostItems(MAX_CONDITIONS),
    ],
  },
  (rule) => {
    if (rule.at('onExitCodes').isSet !== rule.at('onPodConditions').isEmpty)
      rule.refuse('needs either onExitCodes or onPodConditions, and not both');
  },
);

/** Takes a Job's spec. */
export function checkPodFailurePolicy(spec: Field): void {
  if (!spec.at('podFailurePolicy').isSet) return;
  const [rules, podSpec] = [spec.at('podFailurePolicy', 'rules'), spec.at('template', 'spec')];
  const containerName = namesOneOf('containers', namesOf(containersOf(podSpec)), podSpec.at('containers'));
  all(atMostItems(MAX_RULES), each(failureRule, { onExitCodes: fields({ containerName }) }))(rules);
  for (const action of rules.parts.map((rule) => rule.at('action')))
    if (action.text === 'FailIndex' && !spec.at('backoffLimitPerIndex').isSet)
      action.given(spec.at('backoffLimitPerIndex')).refuseValue('needs backoffLimitPerIndex');
  const [restartPolicy, replacementPolicy] = [podSpec.at('restartPolicy'), spec.at('podReplacementPolicy')];
  if (restartPolicy.text === 'OnFailure')
    restartPolicy.given(rules).refuse('must be Never in a Job with a podFailurePolicy');
  if (replacementPolicy.text === 'TerminatingOrFailed')
    replacementPolicy.given(rules).refuse('must be Failed in a Job with a podFailurePolicy');
}

/** Takes the spec of an Indexed Job. */
export function checkSuccessPolicy(spec: Field): void {
  const completions = spec.at('completions');
  const rule = all({ succeededCount: atLeast(0), succeededIndexes: atMostBytes(MAX_INDEXES_BYTES) }, (field) => {
    const [count, indexes] = [field.at('succeededCount'), field.at('succeededIndexes')];
    if (!count.isSet && !indexes.isSet) field.refuse('needs succeededIndexes or succeededCount');
    if (!completions.isSet) return;
    const most = indexes.isSet ? countIndexes(indexes, completions) : completions.number;
    if (most !== undefined && count.isSet && count.number > most)
      count.refuseValue(
        `is more than the number of ${indexes.isSet ? 'succeededIndexes' : `completions, ${completions.quoted}`}`,
      );
  });
  fields({ rules: required(atMostItems(MAX_RULES), each(rule)) })(spec.at('successPolicy'));
}

/** The number of indexes in a text such as `1,3-5`. If the text is wrong, it is refused, and there is no number. */
function countIndexes(indexes: Field, completions: Field): number | undefined {
  let [count, previous] = [0, -1];
  for (const interval of indexes.isEmpty ? [] : indexes.text.split(',')) {
    const [, from, to] = /^(\+?\d+)(?:-(\+?\d+))?$/.exec(interval) ?? [];
    const [first, last] = [Number(from), Number(to ?? from)];
    if (!(previous < first && (to === undefined || first < last) && last < completions.number)) {
      indexes.refuseValue(
        `is not a rising list of indexes and ranges, such as 0,2-4, that are less than completions, ${completions.quoted}`,
      );
      return undefined;
    }
    count += last - first + 1;
    previous = last;
  }
  return count;
}
