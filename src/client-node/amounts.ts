// Sums of the resource requests and limits of containers and Pods.
import { KeelsonError } from '../core/errors.js';
import { parseQuantity, type Quantity } from '../core/quantity.js';

export type Amount = number | bigint;

export interface ContainerLike {
  name?: string;
  resources?: { requests?: Record<string, string>; limits?: Record<string, string> };
}

export interface PodLike {
  metadata?: { name?: string; namespace?: string };
  spec?: { nodeName?: string; containers: ContainerLike[] };
  status?: { phase?: string };
}

/** The sums of the requests and of the limits for one resource. */
export class ResourceStatus {
  constructor(
    readonly request: Amount,
    readonly limit: Amount,
    readonly resourceType: string,
  ) {}
}

/** The letters that end a quantity, such as `Gi`. */
export function findSuffix(quantity: string): string {
  return /[\d.]([^\d.]*)$/.exec(quantity)?.[1] ?? '';
}

/** Converts a quantity to a `bigint` if its suffix is `k` or larger, and otherwise to a `number`. */
export function quantityToScalar(quantity: string): Amount {
  if (!quantity) return 0;
  const amount = quantityOf(quantity);
  return /^[num]?$/.test(findSuffix(quantity)) ? amount.toNumber() : (amount.nanos + 999_999_999n) / 1_000_000_000n;
}

/** Parses a quantity. An error has the words of @kubernetes/client-node, which programs test for. */
function quantityOf(text: string): Quantity {
  try {
    return parseQuantity(text);
  } catch (cause) {
    const suffix = findSuffix(text);
    throw new KeelsonError(suffix ? `Unknown suffix: ${suffix}` : `Unknown quantity ${text}`, { cause });
  }
}

/** Adds two amounts. If either is a `bigint`, so is the sum. */
export function add(first: Amount, second: Amount): Amount {
  if (typeof first === 'number' && typeof second === 'number') return first + second;
  const whole = (amount: Amount): bigint => (typeof amount === 'number' ? BigInt(Math.round(amount)) : amount);
  return whole(first) + whole(second);
}

export function totalOf(containers: ContainerLike[], resource: string): ResourceStatus {
  const sum = (part: 'requests' | 'limits'): Amount =>
    containers.map(({ resources }) => quantityToScalar(resources?.[part]?.[resource] ?? '')).reduce(add, 0);
  return new ResourceStatus(sum('requests'), sum('limits'), resource);
}

/** A container's request and limit for a resource such as `cpu`. */
export const containerTotalForResource = (container: ContainerLike, resource: string): ResourceStatus =>
  totalOf([container], resource);
/** The sums over a Pod's containers, for a resource such as `cpu`. */
export const totalForResource = (pod: PodLike, resource: string): ResourceStatus =>
  totalOf(pod.spec?.containers ?? [], resource);
/** A container's CPU request and limit, in cores. */
export const totalCPUForContainer = (container: ContainerLike): ResourceStatus => totalOf([container], 'cpu');
/** A container's memory request and limit, in bytes. */
export const totalMemoryForContainer = (container: ContainerLike): ResourceStatus => totalOf([container], 'memory');
/** The CPU that a Pod's containers request, and are limited to, in cores. */
export const totalCPU = (pod: PodLike): ResourceStatus => totalForResource(pod, 'cpu');
/** The memory that a Pod's containers request, and are limited to, in bytes. */
export const totalMemory = (pod: PodLike): ResourceStatus => totalForResource(pod, 'memory');
