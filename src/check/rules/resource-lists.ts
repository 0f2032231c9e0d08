// `ResourceList`, the map from a resource's name to an amount, which Pods, quotas, LimitRanges and RuntimeClasses share.
import { parseQuantity, Quantity } from '../../core/quantity.js';
import { didYouMean } from '../../core/suggest.js';
import type { Field } from '../field.js';
import { all, each, type Rule, satisfies } from './combinators.js';
import { QUALIFIED_NAME } from './formats.js';

const STANDARD_RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];
const HUGE_PAGES = 'hugepages-';
const NANOS_PER_MILLI = 1_000_000n;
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
      `a resource is cpu, memory, ephemeral-storage or hugepages-SIZE, or has a domain${amount.isSecret ? '' : didYouMean(name, STANDARD_RESOURCES)}`,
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
  const bytes = (nanos + NANOS_PER_UNIT - 1n) / NANOS_PER_UNIT;
  if (pageSize === undefined) amount.refuse("the resource's name does not end in a page size, as hugepages-2Mi does");
  // The server divides 64-bit integers, and its verdict on an amount that overflows them is arbitrary.
  else if (bytes < 2n ** 63n && bytes % pageSize !== 0n) amount.refuseValue('is not a whole number of pages');
}

function pageSizeOf(name: string): bigint | undefined {
  try {
    const { nanos } = parseQuantity(name.slice(HUGE_PAGES.length));
    return nanos > 0n && nanos % NANOS_PER_UNIT === 0n ? nanos / NANOS_PER_UNIT : undefined;
  } catch {
    return undefined;
  }
}

export const validAmount: Rule = all(checkResourceName, nonNegativeQuantity, checkAmount);

export function checkHugePagesAreNotAlone(listed: readonly Field[]): void {
  if (listed.some(({ key }) => key === 'cpu' || key === 'memory')) return;
  listed.find(({ key }) => isHugePages(key))?.refuse('needs an amount of cpu or memory beside it');
}

export const overhead: Rule = all(each(validAmount), ({ parts }) => checkHugePagesAreNotAlone(parts));

/** The server rounds each quantity of a resource list away from zero, to thousandths. */
export const roundedAmounts: Rule = each((amount) => {
  const nanos = amount.quantity?.nanos ?? 0n;
  const rest = nanos % NANOS_PER_MILLI;
  if (rest !== 0n) amount.set(new Quantity(nanos - rest + (rest > 0n ? NANOS_PER_MILLI : -NANOS_PER_MILLI)));
});
