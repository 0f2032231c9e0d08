// Kubernetes' IP and CIDR libraries. They are stricter than its built-in fields: an address has no needless zeros, and is
// not an IPv4 address in IPv6's notation.
import { type Cidr, contains, formatIp, type Ip, networkOf, parseCidr, parseIp } from '../../core/formats/ip.js';
import type { Identified } from '../values/values.js';
import { define, orFail, type Overload } from './overload.js';

const inAny = (...ranges: string[]): ((ip: Ip) => boolean) => {
  const parsed = ranges.map((range) => parseCidr(range)!);
  return (ip) => parsed.some((range) => contains(range, ip));
};

const CLASSES = {
  isUnspecified: inAny('0.0.0.0/32', '::/128'),
  isLoopback: inAny('127.0.0.0/8', '::1/128'),
  isLinkLocalUnicast: inAny('169.254.0.0/16', 'fe80::/10'),
  isLinkLocalMulticast: inAny('224.0.0.0/24', ...Array.from('0123456789abcdef', (flags) => `ff${flags}2::/16`)),
};
const isMulticastOrBroadcast = inAny('224.0.0.0/4', 'ff00::/8', '255.255.255.255/32');

export const NETWORKS: Overload[] = [
  define('isIP(string): bool', (text: string) => strictIp(text) !== undefined),
  define('ip(string): IP', (text: string) => identifiedIp(ipOf(text))),
  define('ip.isCanonical(string): bool', (text: string) => formatIp(ipOf(text)) === text),
  define('string(IP): string', ({ identity }: Identified) => identity),
  define('.family(IP): int', ({ family }: Ip) => (family === 'IPv4' ? 4n : 6n)),
  ...Object.entries(CLASSES).map(([name, test]) => define(`.${name}(IP): bool`, test)),
  define(
    '.isGlobalUnicast(IP): bool',
    (ip: Ip) => ![...Object.values(CLASSES), isMulticastOrBroadcast].some((test) => test(ip)),
  ),

  define('isCIDR(string): bool', (text: string) => strictCidr(text) !== undefined),
  define('cidr(string): CIDR', (text: string) => identifiedCidr(cidrOf(text))),
  define('string(CIDR): string', ({ identity }: Identified) => identity),
  define('.containsIP(CIDR, IP): bool', contains),
  define('.containsIP(CIDR, string): bool', (range: Cidr, text: string) => contains(range, ipOf(text))),
  define('.containsCIDR(CIDR, CIDR): bool', containsCidr),
  define('.containsCIDR(CIDR, string): bool', (range: Cidr, text: string) => containsCidr(range, cidrOf(text))),
  define('.ip(CIDR): IP', identifiedIp),
  define('.masked(CIDR): CIDR', (range: Cidr) => identifiedCidr({ ...range, ...networkOf(range) })),
  define('.prefixLength(CIDR): int', ({ prefixLength }: Cidr) => BigInt(prefixLength)),
];

function strictIp(text: string): Ip | undefined {
  const ip = text.length > 45 || /[\da-f]{5}|\.0\d|(?:^|:)0\d+\./i.test(text) ? undefined : parseIp(text);
  return ip?.family === (text.includes(':') ? 'IPv6' : 'IPv4') ? ip : undefined;
}

function strictCidr(text: string): Cidr | undefined {
  const address = /^([^/]*)\/(?:0|[1-9]\d*)$/.exec(text)?.[1];
  return address !== undefined && strictIp(address) ? parseCidr(text) : undefined;
}

function ipOf(text: string): Ip {
  return orFail(strictIp(text), 'an IP address');
}

function cidrOf(text: string): Cidr {
  return orFail(strictCidr(text), 'a CIDR, such as 10.0.0.0/24');
}

function identifiedIp({ family, bits }: Ip): Ip & Identified {
  return { family, bits, identity: formatIp({ family, bits }) };
}

function identifiedCidr(range: Cidr): Cidr & Identified {
  return { ...range, identity: `${formatIp(range)}/${range.prefixLength}` };
}

function containsCidr(range: Cidr, other: Cidr): boolean {
  return range.prefixLength <= other.prefixLength && contains(range, other);
}
