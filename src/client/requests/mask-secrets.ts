// The API server and its webhooks may quote a Secret's values in an error or a warning. This file masks them there.
import { addToGroup, isJsonObject, type Json } from '../../core/json/data.js';
import { MASK } from '../../core/redaction.js';

/** Shorter values are not masked: they occur inside ordinary words, and the gaps there would reveal the value. */
const SHORTEST_MASKED = 4;
/**
 * The start of a message that names the Secret. It stays unmasked: if a value is part of the name, a gap would reveal
 * it.
 */
const NAMING_LEAD = /^(?:secrets|Secret) "[a-z\d.-]*"(?: already exists| not found| is invalid)?/;
const QUOTED_OBJECT = /"(?:[{[]|map\[)[^"\\]*(?:\\.[^"\\]*)*"?/gs;

/** Returns a function that masks, in the server's messages, the Secret values that a request's `body` holds. */
export function secretMasker(body: Json | undefined): (text: string) => string {
  const byStart = new Map<string, string[]>();
  for (const value of [...new Set(valuesIn(body).flatMap(spellingsOf))].sort((a, b) => b.length - a.length)) {
    const start = value.slice(0, SHORTEST_MASKED);
    if (start.length === SHORTEST_MASKED) addToGroup(byStart, start, value);
  }
  return (text) => {
    const [lead = ''] = NAMING_LEAD.exec(text) ?? [];
    return lead + withoutValues(withoutEchoes(text.slice(lead.length)), byStart);
  };
}

/** The server echoes a whole object or patch as quoted JSON, or in Go's own notation for maps and structs. */
function withoutEchoes(text: string): string {
  return withoutSpan(withoutSpan(text.replace(QUOTED_OBJECT, MASK), 'map[', ']'), '{', '}');
}

function withoutSpan(text: string, opening: string, closing: string): string {
  const [start, end] = [text.indexOf(opening), text.lastIndexOf(closing)];
  return start < 0 || end < start ? text : text.slice(0, start) + MASK + text.slice(end + 1);
}

function withoutValues(text: string, byStart: ReadonlyMap<string, string[]>): string {
  let masked = '';
  for (let index = 0; index < text.length;) {
    const value = byStart.get(text.slice(index, index + SHORTEST_MASKED))?.find((each) => text.startsWith(each, index));
    masked += value === undefined ? text.charAt(index) : MASK;
    index += value?.length ?? 1;
  }
  return masked;
}

/** The values in a Secret, in a merge patch for one, or in a JSON patch. */
function valuesIn(body: Json | undefined): string[] {
  if (Array.isArray(body)) return body.flatMap((step) => (isJsonObject(step) ? leavesOf(step['value']) : []));
  return isJsonObject(body)
    ? [body['data'], body['stringData']].flatMap((data) => [...leavesOf(data), ...strayKeysOf(data)])
    : [];
}

/** The keys that are invalid in a Secret. Such a key may be a value that a YAML mistake turned into a key. */
function strayKeysOf(data: Json | undefined): string[] {
  return isJsonObject(data) ? Object.keys(data).filter((key) => /[^\w.-]/.test(key)) : [];
}

function leavesOf(data: Json | undefined): string[] {
  if (data === undefined || data === null) return [];
  return typeof data === 'object' ? Object.values(data).flatMap(leavesOf) : [String(data)];
}

/**
 * The forms in which an admission policy or webhook may quote a value: plain or base64, and with or without JSON
 * escapes.
 */
function spellingsOf(value: string): string[] {
  const forms = [value, Buffer.from(value).toString('base64'), Buffer.from(value, 'base64').toString()];
  return forms.flatMap((form) => [form, JSON.stringify(form).slice(1, -1)]);
}
