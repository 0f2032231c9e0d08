/** A float as Go's `%g` writes it with the fewest digits: `123456.5`, but `1.2345675e+06` and `1e-05`. */
export function formatGoFloat(float: number): string {
  if (!Number.isFinite(float)) return Number.isNaN(float) ? '.nan' : float > 0 ? '.inf' : '-.inf';
  const [digits, power] = float.toExponential().split('e') as [string, string];
  const exponent = Number(power);
  if (exponent >= -4 && exponent < 6) return String(float);
  return `${digits}e${power.charAt(0)}${power.slice(1).padStart(2, '0')}`;
}

/**
 * A number as kubectl prints it. kubectl converts JSON to YAML, so a whole float that fits 64 bits becomes an integer.
 */
export function formatNumber(number: number): string {
  return Number.isInteger(number) && number > -(2 ** 63) && number < 2 ** 64 ? String(number) : formatGoFloat(number);
}

/** The string that kubectl makes of a float used as a mapping's key. It rounds the float to 32 bits first. */
export function formatFloatKey(float: number): string {
  const narrowed = Math.fround(float);
  for (let precision = 1; Number.isFinite(narrowed); precision++) {
    const shortened = Number(narrowed.toPrecision(precision));
    if (Math.fround(shortened) === narrowed) return formatGoFloat(shortened);
  }
  return formatGoFloat(narrowed);
}
