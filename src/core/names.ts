// The formats of names and labels, as apimachinery's `util/validation` has them.

const LABEL_NAME = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
const DNS_PART = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/;

/** RFC 1123's label, such as a Namespace's name. */
export function isDnsLabel(text: string): boolean {
  return text.length <= 63 && DNS_PART.test(text);
}

/** RFC 1035's label, which must start with a letter. */
export function isDns1035Label(text: string): boolean {
  return isDnsLabel(text) && /^[a-z]/.test(text);
}

/** RFC 1123's subdomain, the name of most objects. Kubernetes does not limit the length of each part. */
export function isDnsSubdomain(text: string): boolean {
  return text.length <= 253 && text.split('.').every((part) => DNS_PART.test(part));
}

export function isLabelKey(key: string): boolean {
  const slash = key.indexOf('/');
  return (slash < 0 || isDnsSubdomain(key.slice(0, slash))) && LABEL_NAME.test(key.slice(slash + 1));
}

export function isLabelValue(value: unknown): value is string {
  return typeof value === 'string' && (value === '' || LABEL_NAME.test(value));
}

/**
 * The name that the server validates in the place of a prefix, such as a `generateName`. A prefix may end in a dash, and a
 * letter then replaces its last two characters.
 */
export function prefixAsName(prefix: string): string {
  return prefix.replace(/.-$/s, 'a');
}
