const LETTER = /\p{L}/u;

/**
 * The "natural" order in which go-yaml writes keys: `_z "9" "10" B a-b a1 a2 a02 a10 aB b`. At the first difference,
 * letters sort after all other characters and by code point, and runs of digits sort by their value.
 *
 * The order has cycles, such as `v2` < `v10` < `v1beta1` < `v2`. go-yaml's output then depends on Go's random map
 * order.
 */
export function compareKeys(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  let index = 0;
  while (index < shared && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  if (index === shared) return a.length - b.length;

  if (index > 0 && a.codePointAt(index - 1)! > 0xffff) index--;
  const left = a.codePointAt(index)!;
  const right = b.codePointAt(index)!;
  const leftIsLetter = isLetter(left);
  if (leftIsLetter !== isLetter(right)) return leftIsLetter ? 1 : -1;
  return (leftIsLetter ? 0 : compareDigitRuns(a, b, index)) || left - right;
}

function isLetter(code: number): boolean {
  if (code >= 0x80) return LETTER.test(String.fromCodePoint(code));
  return (code >= 0x61 && code <= 0x7a) || (code >= 0x41 && code <= 0x5a);
}

function compareDigitRuns(a: string, b: string, index: number): number {
  // A zero is significant when it continues a number, so both runs then get a leading digit.
  let start = index;
  while (a.charAt(start - 1) === '0') start--;
  const continues = (a[index] === '0' || b[index] === '0') && /\d/.test(a.charAt(start - 1));

  const [left, right] = [a, b].map((key) => /^\d*/.exec(key.slice(index))![0]) as [string, string];
  // Go counts in an int64, which wraps. Digits before the last 64 add only multiples of 2^64.
  const valueOf = (run: string): bigint => BigInt.asIntN(64, BigInt(((continues ? '1' : '0') + run).slice(-64)));
  return Number(valueOf(left) - valueOf(right)) || left.length - right.length;
}
