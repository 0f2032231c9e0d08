/** kubectl takes `-n=shop` as well as `-n shop`. */
export function shortFlagValue(value: string): string {
  return value.replace(/^=/, '');
}

/** For a flag that may be repeated. */
export function append(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The same, for one that has a short form. */
export function collect(value: string, earlier?: string[]): string[] {
  return append(shortFlagValue(value), earlier);
}
