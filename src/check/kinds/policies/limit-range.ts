import type { Field } from '../../field.js';
import {
  all,
  each,
  fields,
  forbidden,
  oneOf,
  required,
  type Rule,
  unique,
  unlessEmpty,
  when,
} from '../../rules/combinators.js';
import { keyHasFormat, QUALIFIED_NAME, qualifiedName } from '../../rules/formats.js';
import { checkResourceName, isExtended, isHugePages, roundedAmounts } from '../../rules/resource-lists.js';
import type { KindRules } from '../kind-rules.js';
import { isStandardQuotaResource } from './resource-quota.js';

/** In order: a resource's `min` may not exceed its `defaultRequest`, and so on. */
const BOUNDS = ['min', 'defaultRequest', 'default', 'max'];
const RATIO = 'maxLimitRequestRatio';

const forEachList = (rule: Rule): Rule => fields(Object.fromEntries([...BOUNDS, RATIO].map((name) => [name, rule])));
const isOfType =
  (...types: readonly string[]) =>
  (limit: Field): boolean =>
    types.includes(limit.at('type').text);

const anyResource: Rule = all(keyHasFormat(QUALIFIED_NAME), (amount) => {
  const name = String(amount.key);
  if (!name.includes('/') && name !== 'storage' && !isStandardQuotaResource(name))
    amount.refuse('a resource is a standard one, such as storage, or has a domain');
});

const limit: Rule = all(
  {
    type: required((type) =>
      (type.text.includes('/') ? qualifiedName : oneOf('Container', 'Pod', 'PersistentVolumeClaim'))(type),
    ),
  },
  (field) => forEachList(each(isOfType('Container', 'Pod')(field) ? checkResourceName : anyResource))(field),
  when(isOfType('Pod'), {
    default: unlessEmpty(forbidden('when type is Pod')),
    defaultRequest: unlessEmpty(forbidden('when type is Pod')),
  }),
  when(isOfType('PersistentVolumeClaim'), (field) => {
    if (!field.at('min', 'storage').isSet && !field.at('max', 'storage').isSet)
      field.refuse('needs min.storage or max.storage');
  }),
  checkOrder,
  { defaultRequest: each(checkNoOvercommit), [RATIO]: each(checkRatio) },
);

export const LIMIT_RANGE: KindRules = {
  hasQualifiedFinalizers: true,
  // The server also copies a container's missing bounds from their neighbours, which keeps them in order.
  defaults: fields({ spec: fields({ limits: each(forEachList(roundedAmounts)) }) }),
  validate: fields({ spec: fields({ limits: [each(limit), unique('type')] }) }),
};

function checkOrder(field: Field): void {
  for (const [index, bound] of BOUNDS.entries()) {
    for (const amount of field.at(bound).parts) {
      const next = BOUNDS.slice(index + 1)
        .map((name) => field.at(name, amount.key))
        .find(({ isSet }) => isSet);
      if (next && amount.quantity!.compare(next.quantity!) > 0)
        amount.given(next).refuseValue(`is more than ${next.parent!.key}, which is ${next.quoted}`);
    }
  }
}

function checkNoOvercommit(request: Field): void {
  const [field, name] = [request.parent!.parent!, String(request.key)];
  const fallsBack = !field.at('default', name).isSet && isOfType('Container')(field);
  const ceiling = field.at(fallsBack ? 'max' : 'default', name);
  if ((isExtended(name) || isHugePages(name)) && ceiling.quantity?.compare(request.quantity!) === 1)
    request
      .given(ceiling)
      .refuseValue(`must equal the default limit, ${ceiling.quoted}: this resource cannot be overcommitted`);
}

function checkRatio(ratio: Field): void {
  const field = ratio.parent!.parent!;
  const [least, most] = [field.at('min', ratio.key).quantity, field.at('max', ratio.key).quantity];
  // The server divides 64-bit integers, and its verdict on an amount that overflows them is arbitrary.
  if ([ratio.quantity, least, most].some((amount) => amount && Math.abs(amount.toNumber()) >= 2 ** 63)) return;
  if (ratio.quantity!.compare(1) < 0) ratio.refuseValue('is less than 1');
  else if (
    least &&
    most &&
    ratio.quantity!.toNumber() > Number(most.nanos / 1_000_000n) / Number(least.nanos / 1_000_000n)
  )
    ratio.given(field.at('min', ratio.key), field.at('max', ratio.key)).refuseValue('is more than max divided by min');
}
