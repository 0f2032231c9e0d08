import { isJsonObject, type Json } from '../core/data.js';

const MASK = '***';
/** Masking a shorter value wherever it occurs would garble the message, and so give the value away. */
const SHORTEST_MASKED = 4;
/** A whole object or patch, as the server echoes it: quoted JSON, or Go's own notation for maps and structs. */
const ECHO = /"(?:[{[]|map\[)[^"\\]*(?:\\.[^"\\]*)*"|\bmap\[.*\]|&?[\w.]*\{.*\}/gs;

/** Makes the function that hides a Secret's values in what the server says about a request for it. */
export function secretMasker(body: Json | undefined): (text: string) => string {
  const values = [...new Set(valuesIn(body).flatMap(spellingsOf))]
    .filter((value) => value.length >= SHORTEST_MASKED)
    .sort((a, b) => b.length - a.length);
  return (text) => values.reduce((masked, value) => masked.replaceAll(value, MASK), text.replace(ECHO, MASK));
}

/** The values in a Secret, in a merge patch for one, or in a JSON patch. */
function valuesIn(body: Json | undefined): string[] {
  if (Array.isArray(body)) return body.flatMap((step) => (isJsonObject(step) ? leavesOf(step['value']) : []));
  return isJsonObject(body) ? [...leavesOf(body['data']), ...leavesOf(body['stringData'])] : [];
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
