import { narrowInteger } from '../../core/json/data.js';
import { errorAt, type ScalarNode } from '../nodes.js';
import { asGoTimestamp } from './timestamp.js';

/**
 * Whose rules to read by. They differ chiefly in these ways:
 *
 * | | `kubectl` | `kustomize` |
 * | --- | --- | --- |
 * | `yes`, `no`, `on`, `off`, `y`, `n` | booleans | strings |
 * | a duplicate key | the last wins | an error |
 * | a key written before `<<` | the merge overrides it | the key wins |
 */
export type Dialect = 'kubectl' | 'kustomize';

export type ScalarValue = string | number | bigint | boolean | null;

function spellings(value: ScalarValue, words: string): [string, ScalarValue][] {
  return words.split(' ').map((word) => [word, value]);
}

const KUSTOMIZE_WORDS = new Map([
  ...spellings(null, ' ~ null Null NULL'),
  ...spellings(true, 'true True TRUE'),
  ...spellings(false, 'false False FALSE'),
  ...spellings(NaN, '.nan .NaN .NAN'),
  ...spellings(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spellings(-Infinity, '-.inf -.Inf -.INF'),
]);
const KUBECTL_WORDS = new Map([
  ...KUSTOMIZE_WORDS,
  ...spellings(true, 'y Y yes Yes YES on On ON'),
  ...spellings(false, 'n N no No NO off Off OFF'),
]);
const LONGEST_WORD = 5;

const SHORT_DECIMAL = /^(?:0|-?[1-9]\d{0,14})$/;
const INTEGER = /^([+-]?)(?:0[xX]0*([\da-fA-F]{1,16})|0[bB]0*([01]{1,64})|0[oO]?0*([0-7]{1,22})|(0|[1-9]\d{0,19}))$/;
const SIGNED_BINARY = /^0b([+-])([01]+)$/;
const FLOAT = /^[+-]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][+-]?\d+)?$/;
const INT64_LIMIT = 2n ** 63n;

/**
 * The value of an unquoted scalar in go-yaml, which follows neither YAML 1.1 nor 1.2 exactly. A date stays a string.
 */
export function resolvePlain(text: string, dialect: Dialect): ScalarValue {
  if (text.length <= LONGEST_WORD) {
    const word = (dialect === 'kubectl' ? KUBECTL_WORDS : KUSTOMIZE_WORDS).get(text);
    if (word !== undefined) return word;
  }
  const first = text.charCodeAt(0);
  if (first > 0x39 || first < 0x2b) return text;
  if (SHORT_DECIMAL.test(text)) return Number(text);
  return parseInteger(text) ?? parseFloating(text) ?? text;
}

/** Parses an integer that fits in 64 bits. go-yaml reads a larger one as a float. */
export function parseInteger(text: string): number | bigint | undefined {
  if (text.startsWith('_')) return undefined;
  const match = INTEGER.exec(text.replaceAll('_', '').replace(SIGNED_BINARY, '$10b$2'));
  if (match === null) return undefined;
  const [, sign, hex, binary, octal, decimal] = match;
  const magnitude = BigInt(decimal ?? (hex ? `0x${hex}` : binary ? `0b${binary}` : `0o${octal}`));
  const limit = sign === '' ? 2n * INT64_LIMIT : sign === '-' ? INT64_LIMIT + 1n : INT64_LIMIT;
  return magnitude < limit ? narrowInteger(sign === '-' ? -magnitude : magnitude) : undefined;
}

function parseFloating(text: string): number | undefined {
  // After a leading dot, Go allows an underscore only between two digits.
  const digits = text.replace(text.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  const float = FLOAT.test(digits) ? Number(digits) : NaN;
  // Adding zero turns -0 into 0, as kubectl's conversion to JSON does.
  return Number.isFinite(float) ? float + 0 : undefined;
}

/** A scalar's value, taking its tag and quotes into account. It may be infinite or NaN, which JSON cannot hold. */
export function resolveScalar(node: ScalarNode, dialect: Dialect): ScalarValue {
  if (node.tag && (node.tag !== '!' || dialect === 'kubectl')) return resolveTagged(node, node.tag, dialect);
  return node.style === 'plain' ? resolvePlain(node.text, dialect) : node.text;
}

function resolveTagged(node: ScalarNode, tag: string, dialect: Dialect): ScalarValue {
  const { text } = node;
  const value = resolvePlain(text, dialect);
  switch (tag) {
    case '!!null':
      if (value === null) return value;
      break;
    case '!!bool':
      if (typeof value === 'boolean') return value;
      break;
    case '!!int':
      if (parseInteger(text) !== undefined) return value;
      break;
    case '!!float':
      if (typeof value === 'number' || typeof value === 'bigint') return Number(value);
      break;
    case '!!timestamp':
      return asGoTimestamp(text) ?? refuseTag(node);
    case '!!binary':
      return decodeBinary(node);
    default:
      return text;
  }
  return refuseTag(node);
}

/** Decodes `!!binary`. JSON has no bytes, so Go turns them into UTF-8 text, with U+FFFD for each invalid sequence. */
function decodeBinary(node: ScalarNode): string {
  const base64 = node.text.replace(/[\r\n]/g, '');
  if (base64.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(base64)) refuseTag(node);
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
}

function refuseTag(node: ScalarNode): never {
  throw errorAt(node, `this value is not a valid ${node.tag}`);
}
