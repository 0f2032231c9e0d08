// Requests, limits and claims, of a container or of a whole Pod.
import { parseQuantity } from '../../../../core/quantity.js';
import { didYouMean } from '../../../../core/suggest.js';
import type { Field } from '../../../field.js';
import { all, each, fields, required, type Rule, satisfies, unlessEmpty, when } from '../../../rules/combinators.js';
import { dnsLabel, QUALIFIED_NAME } from '../../../rules/formats.js';
import { namesOneOf } from '../references.js';

const STANDARD_RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];
const HUGE_PAGES = 'hugepages-';
const NANOS_PER_UNIT = 1_000_000_000n;

export function isHugePages(name: string | number): boolean {
  return String(name).startsWith(HUGE_PAGES);
}

/** Whether a resource is one that a device plugin or an operator offers, such as `nvidia.com/gpu`. */
export function isExtended(name: string): boolean {
  return name.includes('/') && !name.includes('kubernetes.io/');
}

export const nonNegativeQuantity: Rule = satisfies(({ quantity }) => (quantity?.nanos ?? 0n) >= 0n, 'is negative');

export const wholeQuantity: Rule = satisfies(
  ({ quantity }) => quantity!.nanos % NANOS_PER_UNIT === 0n,
  'is not a whole number',
);

/** The name is the key of an amount, unless it is given. */
export function checkResourceName(amount: Field, name: string = String(amount.key)): void {
  if (!QUALIFIED_NAME.accepts(name)) amount.refuse(`the resource's name is not ${QUALIFIED_NAME.description}`);
  else if (!name.includes('/') && !STANDARD_RESOURCES.includes(name) && !isHugePages(name))
    amount.refuse(
      `a resource is cpu, memory, ephemeral-storage or hugepages-SIZE, or has a domain${didYouMean(name, STANDARD_RESOURCES)}`,
    );
  else if (isExtended(name) && (name.startsWith('requests.') || !QUALIFIED_NAME.accepts(`requests.${name}`)))
    amount.refuse(
      'the name of an extended resource may not start with "requests.", and must leave room for that prefix',
    );
}

function checkAmount(amount: Field): void {
  const [name, nanos] = [String(amount.key), amount.quantity?.nanos ?? 0n];
  if (isExtended(name)) wholeQuantity(amount);
  if (!isHugePages(name)) return;
  const pageSize = pageSizeOf(name);
  if (pageSize === undefined) amount.refuse("the resource's name does not end in a page size, as hugepages-2Mi does");
  else if (((nanos + NANOS_PER_UNIT - 1n) / NANOS_PER_UNIT) % pageSize !== 0n)
    amount.refuseValue('is not a whole number of pages');
}

function pageSizeOf(name: string): bigint | undefined {
  try {
    const { nanos } = parseQuantity(name.slice(HUGE_PAGES.length));
    return nanos > 0n && nanos % NANOS_PER_UNIT === 0n ? nanos / NANOS_PER_UNIT : undefined;
  } catch {
    return undefined;
  }
}

const validAmount = all(checkResourceName, nonNegativeQuantity, checkAmount);
const amounts = each(validAmount);

/** A request that a default has copied from the limit is the same `Quantity`, whose faults are reported at the limit. */
const ownRequests = each(
  when(({ parent, key, value }) => parent?.parent?.at('limits', key).value !== value, validAmount),
);

function checkRequestsFitLimits(resources: Field): void {
  for (const request of resources.at('requests').parts) {
    const limit = resources.at('limits', request.key);
    const excess = limit.quantity && request.quantity?.compare(limit.quantity);
    if (!isHugePages(request.key) && !isExtended(String(request.key))) {
      if (excess === 1) request.refuseValue(`is more than the limit, ${limit.quoted}`);
    } else if (!limit.isSet) request.refuse('needs a limit of the same amount: this resource cannot be overcommitted');
    else if (excess !== 0)
      request.refuseValue(`must equal the limit, ${limit.quoted}: this resource cannot be overcommitted`);
  }
}

function checkHugePagesAreNotAlone(listed: readonly Field[]): void {
  if (listed.some(({ key }) => key === 'cpu' || key === 'memory')) return;
  listed.find(({ key }) => isHugePages(key))?.refuse('needs an amount of cpu or memory beside it');
}

export const requestsAndLimits: Rule = fields(
  { limits: amounts, requests: ownRequests },
  checkRequestsFitLimits,
  (field) => checkHugePagesAreNotAlone([...field.at('limits').parts, ...field.at('requests').parts]),
);

export const overhead: Rule = all(amounts, ({ parts }) => checkHugePagesAreNotAlone(parts));

/** The rules of a container's `resources.claims`, in a Pod whose `resourceClaims` have these names. */
export function claimsAmong(names: ReadonlySet<string>): Rule {
  const claim = { name: required(namesOneOf('resourceClaims', names)), request: unlessEmpty(dnsLabel) };
  return all(each(claim), (claims) => {
    // An entry with no request stands for all of the claim's requests.
    const requestsByClaim = new Map<string, Set<string>>();
    for (const entry of claims.parts) {
      const [name, request] = [entry.at('name'), entry.at('request').text];
      const earlier = requestsByClaim.get(name.text) ?? new Set();
      if (earlier.has('') || earlier.has(request) || (request === '' && earlier.size > 0))
        name.refuseValue('is in the list twice');
      requestsByClaim.set(name.text, earlier.add(request));
    }
  });
}
