// The values of `format` that the server validates in a string (kube-openapi's `strfmt`). It ignores any other. Several
// accept more than their standards do.
import { parseCidr, parseIp } from '../../core/formats/ip.js';
import { parseRequestUri } from '../../core/formats/request-uri.js';
import { isBase64, isDate, isDateTime, isUuid, lenientDurationNanos } from '../../core/formats/strfmt.js';
import { byteLength } from '../../core/text.js';
import { DNS_LABEL, DNS_SUBDOMAIN, type Format } from '../rules/formats.js';

const format = (description: string, accepts: RegExp | Format['accepts']): Format => ({
  description,
  accepts: accepts instanceof RegExp ? (text) => accepts.test(text) : accepts,
});

function uuid(version = ''): Format {
  return format(`a UUID${version && ` of version ${version}`}`, (text) => isUuid(text, version));
}

/** By name, without dashes: the server reads `date-time` as `datetime`. */
const FORMATS = new Map<string, Format>(
  Object.entries({
    bsonobjectid: format('a BSON object id: 24 hexadecimal digits', /^[\da-f]{24}$/i),
    byte: format('base64 text', isBase64),
    cidr: format('a CIDR, such as 10.0.0.0/24', (text) => parseCidr(text) !== undefined),
    creditcard: format("a credit card's number", isCardNumber),
    date: format('a date, such as 2025-03-01', isDate),
    datetime: format('a time, such as 2025-03-01T10:00:00Z', isDateTime),
    duration: format('a duration, such as 90s or 1h30m', (text) => lenientDurationNanos(text) !== undefined),
    email: format('an email address', isEmail),
    hexcolor: format('a colour, such as #ff8800', /^#?(?:[\da-f]{3}){1,2}$/i),
    hostname: format('a host name', isHostname),
    ipv4: format('an IPv4 address', (text) => text.includes('.') && parseIp(text) !== undefined),
    ipv6: format('an IPv6 address', isIpv6),
    isbn: format('an ISBN', (text) => isIsbn10(text) || isIsbn13(text)),
    isbn10: format('an ISBN of 10 digits', isIsbn10),
    isbn13: format('an ISBN of 13 digits', isIsbn13),
    mac: format('a MAC address, such as 00:1b:63:84:45:e6', isMac),
    password: format('a string', () => true),
    rgbcolor: format('a colour, such as rgb(255,136,0)', isRgbColor),
    ssn: format('a social security number, such as 000-00-0000', /^\d{3}[- ]\d\d[- ]\d{4}$/),
    uri: format('an absolute URI or path', (text) => parseRequestUri(text) !== undefined),
    uuid: uuid(),
    uuid3: uuid('3'),
    uuid4: uuid('4'),
    uuid5: uuid('5'),
  }),
);

/** Kubernetes 1.34 holds a CRD's own defaults to these, though it still ignores them in objects. */
export const FORMATS_OF_DEFAULTS: ReadonlyMap<string, Format> = new Map([
  ['k8s-long-name', DNS_SUBDOMAIN],
  ['k8s-short-name', DNS_LABEL],
]);

export function stringFormatNamed(name: string): Format | undefined {
  return FORMATS.get(name.replaceAll('-', ''));
}

const ATOM = String.raw`[^\0- \x7f()<>[\]:;@\\,".]+`;
const DOTTED = String.raw`${ATOM}(?:\.${ATOM})*`;
const ADDRESS = String.raw`[ \t]*(?:${DOTTED}|"(?:[^"\\\r\n]|\\.)+")@[ \t]*(?:${DOTTED}|\[[\da-fA-F:.]+\])`;
const DISPLAY_NAME = String.raw`(?:[^\0-\x08\n-\x1f<>:@,"]|"(?:[^"\\]|\\.)*")*`;
const MAILBOX = new RegExp(String.raw`^(?:${ADDRESS}|${DISPLAY_NAME}<${ADDRESS}>)[ \t]*$`);

/** RFC 5322's address, which may have a name and comments, or be the one member of a group: `team: a@b.example;`. */
function isEmail(text: string): boolean {
  const plain = withoutComments(text);
  return MAILBOX.test(/^[^:<@]+:(.*);[ \t]*$/s.exec(plain)?.[1] ?? plain);
}

/** Puts a space in the place of each comment. Comments nest, and one that is not closed stays. */
function withoutComments(text: string): string {
  let [plain, copiedUpTo, opening, depth, isQuoted] = ['', 0, 0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '\\' && (isQuoted || depth > 0)) at++;
    else if (character === '"' && depth === 0) isQuoted = !isQuoted;
    else if (character === '(' && !isQuoted && depth++ === 0) opening = at;
    else if (character === ')' && depth > 0 && --depth === 0) {
      plain += `${text.slice(copiedUpTo, opening)} `;
      copiedUpTo = at + 1;
    }
  }
  return plain + text.slice(copiedUpTo);
}

/** A name with no dot may have a dash only as its second character, so `my-host` is refused. */
function isHostname(text: string): boolean {
  const labels = text.split('.');
  if (byteLength(text) > 255 || labels.some((label) => byteLength(label) > 63)) return false;
  if (labels.length === 1) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(text);
  return /^\p{L}{2,}$/u.test(labels.pop()!) && labels.every((label) => /^(?!-)[\d\p{S}\p{L}-]+(?<!-)$/u.test(label));
}

/** Unlike in the other formats of addresses, no part may have needless zeros. */
function isIpv6(text: string): boolean {
  return text.includes(':') && parseIp(text) !== undefined && !/[\da-f]{5}|\.0\d|:0\d+\./i.test(text);
}

function isMac(text: string): boolean {
  const isGrouped = /^[\da-f]{2}([:-])[\da-f]{2}(?:\1[\da-f]{2})+$|^[\da-f]{4}(?:\.[\da-f]{4})+$/i.test(text);
  return isGrouped && [12, 16, 40].includes(text.replace(/[:.-]/g, '').length);
}

function isRgbColor(text: string): boolean {
  const parts = /^rgb\((.*)\)$/s.exec(text)?.[1]?.split(',') ?? [];
  return parts.length === 3 && parts.every((part) => /^\s*(?:0|[1-9]\d*)\s*$/.test(part) && Number(part) < 256);
}

function checksumOf(digits: string, weigh: (digit: number, index: number) => number): number {
  return Array.from(digits).reduce((sum, digit, index) => sum + weigh(digit === 'X' ? 10 : Number(digit), index), 0);
}

function isIsbn10(text: string): boolean {
  const digits = text.replace(/[\s-]/g, '');
  return /^\d{9}[\dX]$/.test(digits) && checksumOf(digits, (digit, index) => digit * (index + 1)) % 11 === 0;
}

function isIsbn13(text: string): boolean {
  const digits = text.replace(/[\s-]/g, '');
  return /^\d{13}$/.test(digits) && checksumOf(digits, (digit, index) => digit * (index % 2 === 0 ? 1 : 3)) % 10 === 0;
}

/** The prefixes and lengths of each issuer's numbers. */
const CARD_NUMBER =
  /^(?:4\d{12}|(?:4\d|5[1-5]|65|35)\d{14}|6011\d{12}|3[47]\d{13}|3(?:0[0-5]|[68]\d)\d{11}|(?:2131|1800)\d{11})$/;

function isCardNumber(text: string): boolean {
  const digits = text.replace(/\D/g, '');
  const luhn = (digit: number, index: number): number =>
    (digits.length - index) % 2 === 1 ? digit : digit * 2 - (digit > 4 ? 9 : 0);
  return CARD_NUMBER.test(digits) && checksumOf(digits, luhn) % 10 === 0;
}
