/** A kind's resource name by the regular rules of English, such as `sites`, `policies` or `classes`. */
export function pluralOf(kind: string): string {
  const singular = kind.toLowerCase();
  if (/(?:[sxz]|[cs]h)$/.test(singular)) return `${singular}es`;
  return /[^aeiou]y$/.test(singular) ? `${singular.slice(0, -1)}ies` : `${singular}s`;
}
