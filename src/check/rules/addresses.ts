// The rules for IP addresses, CIDRs, ports and protocols.
import { contains, parseCidr, parseIp } from '../../core/formats/ip.js';
import type { Field } from '../field.js';
import { oneOf, type Rule, satisfies } from './combinators.js';
import { type Format, hasFormat, PORT_NAME } from './formats.js';

export const IP_ADDRESS: Format = {
  accepts: (text) => parseIp(text) !== undefined,
  description: 'an IP address, such as 10.0.0.1 or fd00::1',
};

export const CIDR: Format = {
  accepts: (text) => parseCidr(text) !== undefined,
  description: 'a CIDR, such as 10.0.0.0/24 or fd00::/64',
};

export const ipAddress: Rule = hasFormat(IP_ADDRESS);
export const cidr: Rule = hasFormat(CIDR);

export const portNumber: Rule = satisfies(
  ({ number }) => number >= 1 && number <= 65_535,
  'is not a port number, from 1 to 65535',
);

/** For an `IntOrString`, in which a string is always a port's name, even `"80"`. */
export function portNumberOrName(port: Field): void {
  if (typeof port.value !== 'string') portNumber(port);
  else if (/^\d+$/.test(port.text)) port.refuseValue('is a string, and so must be a port name; remove the quotes');
  else hasFormat(PORT_NAME)(port);
}

export const protocol: Rule = oneOf('TCP', 'UDP', 'SCTP');

/** The ranges that mean something else on each machine: unspecified, loopback and link-local. */
const LOCAL_RANGES = ['0.0.0.0/32', '127.0.0.0/8', '169.254.0.0/16', '224.0.0.0/24', '::/127', 'fe80::/10']
  // IPv6's link-local multicast addresses have any flags in their third digit.
  .concat(Array.from({ length: 16 }, (_, flags) => `ff${flags.toString(16)}2::/16`))
  .map((range) => parseCidr(range)!);

/** An address to which other machines can send traffic, as an endpoint's or a Service's external one must be. */
export function routableIp(address: Field): void {
  const ip = parseIp(address.text);
  if (ip === undefined) ipAddress(address);
  else if (LOCAL_RANGES.some((range) => contains(range, ip)))
    address.refuseValue('is an unspecified, loopback or link-local address');
}
