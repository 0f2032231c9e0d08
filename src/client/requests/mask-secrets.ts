import { addToGroup, isJsonObject, type Json } from '../../core/json/data.js';
import { MASK } from '../../core/redaction.js';

/** Masking a shorter value wherever it occurs would garble the message, and so give the value away. */
const SHORTEST_MASKED = 4;
/** A value may be a part of the Secret's name, and a gap there would give it away. */
const NAMING_LEAD = /^(?:secrets|Secret) "[a-z\d.-]*"(?: already exists| not found| is invalid)?/;
const QUOTED_OBJECT = /"(?:[{[]|map\[)[^"\\]*(?:\\.[^"\\]*)*"?/gs;

/** Makes the function that hides a Secret's values in what the server says about a request for it. */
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

/** A key that no Secret can have may be a value, which YAML took for a key. */
function strayKeysOf(data: Json | undefined): string[] {
  return isJsonObject(data) ? Object.keys(data).filter((key) => /[^\w.-]/.test(key)) : [];
}

function leavesOf(data: Json | undefined): string[] {
  if (data === undefined || data === null) return [];
  return typeof data === 'object' ? Object.values(data).flatMap(leavesOf) : [String(data)];
}

/** A policy or a webhook may quote a value in either encoding. */
function spellingsOf(value: string): string[] {
  const forms = [value, Buffer.from(value).toString('base64'), Buffer.from(value, 'base64').toString()];
  return forms.flatMap((form) => [form, JSON.stringify(form).slice(1, -1)]);
}
