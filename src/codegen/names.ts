// Turns text from a schema into a path, an identifier, a string literal or a comment. A schema is untrusted, so its
// text must not be able to escape from any of those into code.

const LABEL = '[a-z\\d](?:[a-z\\d-]{0,61}[a-z\\d])?';
const GROUP = new RegExp(`^${LABEL}(?:\\.${LABEL})*$`);
const VERSION = new RegExp(`^${LABEL}$`);

export function isGroup(text: unknown): text is string {
  return typeof text === 'string' && text.length <= 253 && GROUP.test(text);
}

export function isVersion(text: unknown): text is string {
  return typeof text === 'string' && VERSION.test(text);
}

/** `pod-template` gives `PodTemplate`. The capital keeps the name from clashing with a keyword or an imported namespace. */
export function typeName(text: string): string {
  const name = pascalCase(text);
  return /^[A-Z]/.test(name) ? name : `Type${name}`;
}

export function pascalCase(text: string): string {
  return text
    .split(/[^a-z\d]+/i)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('');
}

/** A string literal in single quotes, and in ASCII. */
export function quoted(text: string): string {
  const escaped = text
    .replace(/['\\]/g, '\\$&')
    .replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `'${escaped}'`;
}

export function propertyKey(name: string): string {
  return /^[a-z_$][\w$]*$/i.test(name) ? name : quoted(name);
}

/** The lines of a doc comment. An `@` is escaped, since it could start a tag that tools obey, such as `@internal`. */
export function docComment(text: string): string[] {
  const lines = text
    .toWellFormed()
    .replaceAll('*/', '*\\/')
    .trim()
    .split(/\r\n|[\n\r\u2028\u2029]/)
    .map((line) =>
      line
        .replace(/[\p{Cc}\p{Cf}]/gu, ' ')
        .replace(/(?<!\w)@/g, '\\@')
        .trimEnd(),
    );
  if (lines.length === 1) return lines[0] === '' ? [] : [`/** ${lines[0]} */`];
  return ['/**', ...lines.map((line) => ` * ${line}`.trimEnd()), ' */'];
}
