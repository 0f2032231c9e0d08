// Node can sign, but cannot write a certificate, so this file has the little of DER (X.690) and RFC 5280 that one needs.
import { generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';

const DAY_MS = 86_400_000;

function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const integer = (bytes: Buffer): Buffer => der(0x02, bytes);
const bitString = (bytes: Buffer): Buffer => der(0x03, Buffer.of(0), bytes);
const octetString = (bytes: Buffer): Buffer => der(0x04, bytes);
const objectId = (hex: string): Buffer => der(0x06, Buffer.from(hex, 'hex'));
const utf8String = (text: string): Buffer => der(0x0c, Buffer.from(text));
const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);
const set = (part: Buffer): Buffer => der(0x31, part);
const explicit = (tag: number, part: Buffer): Buffer => der(0xa0 + tag, part);
const ipAddress = (address: string): Buffer => der(0x87, Buffer.from(address.split('.').map(Number)));

/** RFC 5280 writes a year before 2050 with two digits, and a later one with four. */
function time(ms: number): Buffer {
  const digits = new Date(ms).toISOString().replace(/[-:T]|\.\d+/g, '');
  return digits < '2050' ? der(0x17, Buffer.from(digits.slice(2))) : der(0x18, Buffer.from(digits));
}

const ECDSA_WITH_SHA256 = '2a8648ce3d040302';
const COMMON_NAME = '550403';
const SUBJECT_ALT_NAME = '551d11';
/** The versions count from 0. */
const VERSION_3 = 2;

/** A self-signed certificate for a server at an IPv4 address, good for a year, and its key. Both are in PEM. */
export function selfSignedCertificate(address: string): { cert: string; key: string } {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const algorithm = sequence(objectId(ECDSA_WITH_SHA256));
  // OpenSSL finds a trusted certificate by its name, so no two are given the same.
  const commonName = `keelson test webhooks ${randomBytes(8).toString('hex')}`;
  const name = sequence(set(sequence(objectId(COMMON_NAME), utf8String(commonName))));
  // The leading 1 keeps the number positive, and its encoding the shortest.
  const serialNumber = Buffer.concat([Buffer.of(1), randomBytes(15)]);
  const signed = sequence(
    explicit(0, integer(Buffer.of(VERSION_3))),
    integer(serialNumber),
    algorithm,
    name,
    sequence(time(Date.now() - DAY_MS), time(Date.now() + 365 * DAY_MS)),
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
    explicit(3, sequence(sequence(objectId(SUBJECT_ALT_NAME), octetString(sequence(ipAddress(address)))))),
  );
  const certificate = sequence(signed, algorithm, bitString(sign('sha256', signed, privateKey)));
  return {
    cert: new X509Certificate(certificate).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
