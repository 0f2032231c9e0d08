// The content hash of kustomize's generators and of `kubectl create configmap --append-hash`.
import type { Json } from './json/data.js';
import { stringifyGoJson } from './json/stringify-json.js';

/** These hex digits are replaced by consonants, so that a suffix cannot spell a word. */
const STAND_INS: Partial<Record<string, string>> = { 0: 'g', 1: 'h', 3: 'k', a: 'm', e: 't' };

/** A name without the suffix that `nameSuffixFor` gives, if it ends in one. */
export function withoutNameSuffix(name: string): string {
  return name.replace(/-[245-9bcdfghkmt]{10}$/, '');
}

/** The ten characters to put after a ConfigMap's or Secret's name, so that the name changes with the content. */
export async function nameSuffixFor(content: Json): Promise<string> {
  const { sha256 } = await import('@noble/hashes/sha2.js');
  const digest = sha256(new TextEncoder().encode(stringifyGoJson(content)));
  const hex = Array.from(digest.subarray(0, 5), (byte) => byte.toString(16).padStart(2, '0')).join('');
  return hex.replace(/./g, (digit) => STAND_INS[digit] ?? digit);
}
