// The `maxUnavailable` and `maxSurge` of a rolling update, each a number of Pods or a percentage.
import type { Field } from '../../field.js';
import { all, type Rule, satisfies } from '../../rules/combinators.js';

export const countOrPercentage: Rule = satisfies(
  ({ value, number }) => (typeof value === 'string' ? /^\d+%$/.test(value) : number >= 0),
  'is neither a number of Pods, without quotes, nor a percentage such as 25%',
);

export const shareOfPods: Rule = all(
  countOrPercentage,
  satisfies(({ text }) => !/^\d+%$/.test(text) || Number.parseInt(text, 10) <= 100, 'is more than 100%'),
);

export function isZero({ value, text }: Field): boolean {
  return value === 0 || /^0+%$/.test(text);
}

export function checkRolloutCanProgress(rollingUpdate: Field): void {
  const maxUnavailable = rollingUpdate.at('maxUnavailable');
  if (isZero(maxUnavailable) && isZero(rollingUpdate.at('maxSurge')))
    maxUnavailable.given(rollingUpdate.at('maxSurge')).refuse('may not be 0 when maxSurge is 0');
}
