// Durations and timestamps, as Go and Kubernetes write them.

const NANOS_PER_UNIT = new Map<string, bigint>([
  ['ns', 1n],
  ['us', 1000n],
  // Go takes both the micro sign and the Greek letter.
  ['\u00b5s', 1000n],
  ['\u03bcs', 1000n],
  ['ms', 1_000_000n],
  ['s', 1_000_000_000n],
  ['m', 60_000_000_000n],
  ['h', 3_600_000_000_000n],
]);

/** Go's `time.ParseDuration`, in nanoseconds. Invalid text, or a duration beyond 64 bits, gives `undefined`. */
export function durationNanos(text: string): bigint | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  let [nanos, length] = [0n, 0];
  for (const [part, whole, fraction = '', name] of unsigned.matchAll(/(?=\.?\d)(\d*)(?:\.(\d*))?([^\d.]+)/gy)) {
    const unit = NANOS_PER_UNIT.get(name!);
    if (unit === undefined || Number(whole) > 2 ** 63) return undefined;
    const decimals = fraction.slice(0, 18);
    nanos += (BigInt(whole! + decimals) * unit) / 10n ** BigInt(decimals.length);
    length += part.length;
  }
  if (text.startsWith('-')) nanos = -nanos;
  const isWhole = unsigned === '0' || (length > 0 && length === unsigned.length);
  return isWhole && BigInt.asIntN(64, nanos) === nanos ? nanos : undefined;
}

/**
 * Converts a Go duration with no sign, such as `1m30s`, to milliseconds. A bare number means seconds. Invalid text gives
 * `undefined`.
 */
export function durationMs(value: string): number | undefined {
  if (/^\d+$/.test(value)) return Number(value) * 1000;
  const nanos = /^[+-]/.test(value) ? undefined : durationNanos(value);
  return nanos === undefined ? undefined : Number(nanos) / 1e6;
}

/** The present time in whole seconds, such as `2025-01-31T12:00:00Z`, which is how Go writes a `metav1.Time`. */
export function timestampNow(): string {
  return new Date().toISOString().replace(/\.\d+/, '');
}
