// Kubernetes' semver library.
import { compareBytewise } from '../../core/json/data.js';
import { chargeCharacters } from '../context.js';
import type { Identified } from '../values/values.js';
import { comparisons, define, orFail, type Overload, withOptional } from './overload.js';

interface Version extends Identified {
  numbers: string[];
  preRelease: string[];
}

const SYNTAX = /^((\d+\.\d+\.\d+)(?:-([\da-z.-]+))?)(?:\+([\da-z.-]+))?$/i;

export const SEMANTIC_VERSIONS: Overload[] = [
  ...withOptional(
    'isSemver(string, bool): bool',
    (text: string, isLoose?: boolean) => parseVersion(text, isLoose) !== undefined,
  ),
  ...withOptional('semver(string, bool): Semver', (text: string, isLoose?: boolean) =>
    orFail(parseVersion(text, isLoose), 'a semantic version, such as 1.2.3'),
  ),
  ...['major', 'minor', 'patch'].map((name, index) =>
    define(`.${name}(Semver): int`, ({ numbers }: Version) => BigInt.asIntN(64, BigInt(numbers[index]!))),
  ),
  ...comparisons('Semver', (a: Version, b: Version) => {
    chargeCharacters(a.identity.length);
    const isRelease = ({ preRelease }: Version): number => Number(preRelease.length === 0);
    return (
      compareParts(a.numbers, b.numbers) || isRelease(a) - isRelease(b) || compareParts(a.preRelease, b.preRelease)
    );
  }),
];

function parseVersion(text: string, isLoose: boolean = false): Version | undefined {
  const [, identity, core, labels, build] = SYNTAX.exec(isLoose ? normalized(text) : text) ?? [];
  if (identity === undefined || build?.split('.').includes('')) return undefined;
  const [numbers, preRelease] = [core!.split('.'), labels?.split('.') ?? []];
  const isValid = (part: string): boolean =>
    /\D/.test(part) || (/^(?:0|[1-9]\d{0,19})$/.test(part) && BigInt(part) < 2n ** 64n);
  return [...numbers, ...preRelease].every(isValid) ? { identity, numbers, preRelease } : undefined;
}

/** Reads `v01.2` as `1.2.0`. */
function normalized(text: string): string {
  const [, major, minor = '0', patch = '0', rest = ''] = /^v?(\d+)(?:\.(\d+)(?:\.(\d+)(\D.*)?)?)?$/s.exec(text) ?? [];
  return major === undefined ? '' : [major, minor, patch].map((part) => part.replace(/^0+(?=\d)/, '')).join('.') + rest;
}

/** Numbers come before words, and a list comes before a longer one that starts like it. */
function compareParts(a: readonly string[], b: readonly string[]): number {
  const index = a.findIndex((part, at) => part !== b[at]);
  const [x, y] = [a[index], b[index]];
  if (x === undefined || y === undefined) return a.length - b.length;
  const [isWord, isOtherWord] = [/\D/.test(x), /\D/.test(y)];
  return Number(isWord) - Number(isOtherWord) || (isWord ? 0 : x.length - y.length) || compareBytewise(x, y);
}
