// IP addresses and CIDRs, as the server reads them in all but its newest fields (`ParseIPSloppy`, `ParseCIDRSloppy`).
// That is looser than any library: `010.0.0.1` is 10.0.0.1, and `10.0.0.1/8` is a CIDR.

/** An IPv4-mapped address, such as `::ffff:10.0.0.1`, counts as the IPv4 address. */
export interface Ip {
  family: 'IPv4' | 'IPv6';
  bits: bigint;
}

/** `bits` are those of the address as written, so they may go beyond the prefix. */
export interface Cidr extends Ip {
  prefixLength: number;
}

const WIDTHS = { IPv4: 32, IPv6: 128 };

export function parseIp(text: string): Ip | undefined {
  const bits = text.includes(':') ? bitsOfIpv6(text) : bitsOfIpv4(text);
  if (bits === undefined) return undefined;
  return text.includes(':') && bits >> 32n !== 0xffffn
    ? { family: 'IPv6', bits }
    : { family: 'IPv4', bits: BigInt.asUintN(32, bits) };
}

export function parseCidr(text: string): Cidr | undefined {
  const [, address = '', digits] = /^([^/]+)\/(\d+)$/.exec(text) ?? [];
  const ip = parseIp(address);
  const hostLength = (address.includes(':') ? WIDTHS.IPv6 : WIDTHS.IPv4) - Number(digits);
  return ip && hostLength >= 0 ? { ...ip, prefixLength: WIDTHS[ip.family] - hostLength } : undefined;
}

export function contains(range: Cidr, ip: Ip): boolean {
  return range.family === ip.family && networkOf(range).bits === networkOf({ ...range, bits: ip.bits }).bits;
}

/** The first address of a range. */
export function networkOf({ family, bits, prefixLength }: Cidr): Ip {
  const hostLength = BigInt(WIDTHS[family] - prefixLength);
  return { family, bits: (bits >> hostLength) << hostLength };
}

/** The canonical form, which for IPv6 is that of RFC 5952. */
export function formatIp({ family, bits }: Ip): string {
  if (family === 'IPv4') return [24n, 16n, 8n, 0n].map((shift) => (bits >> shift) & 0xffn).join('.');
  const groups = bits.toString(16).padStart(32, '0').match(/.{4}/g)!;
  return new URL(`http://[${groups.join(':')}]`).hostname.slice(1, -1);
}

function bitsOfIpv4(text: string): bigint | undefined {
  const octets = text.split('.', 5);
  if (octets.length !== 4 || !octets.every((octet) => /^\d+$/.test(octet) && Number(octet) < 256)) return undefined;
  return octets.reduce((bits, octet) => (bits << 8n) | BigInt(Number(octet)), 0n);
}

function bitsOfIpv6(text: string): bigint | undefined {
  const lastGroup = text.lastIndexOf(':') + 1;
  const embedded = bitsOfIpv4(text.slice(lastGroup));
  const hexadecimal = embedded === undefined ? text : `${text.slice(0, lastGroup)}0:0`;
  const [head = [], tail, third] = hexadecimal.split('::', 3).map((half) => (half === '' ? [] : half.split(':', 9)));
  const omitted = 8 - head.length - (tail?.length ?? 0);
  if (third !== undefined || (tail === undefined ? omitted !== 0 : omitted < 1)) return undefined;
  const groups = [...head, ...Array<string>(omitted).fill('0'), ...(tail ?? [])];
  if (!groups.every((group) => /^0*[\da-f]{1,4}$/i.test(group))) return undefined;
  return groups.reduce((bits, group) => (bits << 16n) | BigInt(Number.parseInt(group, 16)), 0n) | (embedded ?? 0n);
}
