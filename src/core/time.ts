// Durations and timestamps, as Go and Kubernetes write them.
const MS_PER_UNIT = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/**
 * Converts a Go duration such as `1m30s` to milliseconds. A bare number means seconds. Invalid text gives `undefined`.
 */
export function durationMs(value: string): number | undefined {
  const text = /^\d+$/.test(value) ? `${value}s` : value;
  const parts = [...text.matchAll(/(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy)];
  if (text === '' || parts.map(([part]) => part).join('') !== text) return undefined;
  const ms = parts.map(([, amount, unit]) => Number(amount) * MS_PER_UNIT[unit as keyof typeof MS_PER_UNIT]);
  return ms.reduce((sum, each) => sum + each);
}

/** The present time in whole seconds, such as `2025-01-31T12:00:00Z`, which is how Go writes a `metav1.Time`. */
export function timestampNow(): string {
  return new Date().toISOString().replace(/\.\d+/, '');
}
