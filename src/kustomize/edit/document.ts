import { type Document, isMap, parseDocument } from 'yaml';

import { isJsonObject, type Json, jsonEqual, type JsonObject } from '../../core/data.js';
import { isManifestError, ManifestError } from '../../core/errors.js';
import { parse } from '../../yaml/parse.js';
import { notePositions, type Positions, updated } from './nodes.js';
import { LAYOUT, Splicer } from './splicer.js';

/**
 * Lets `change` edit a YAML mapping as plain data, and writes only what it changed back into the text.
 * Comments, order, quotes and line endings stay.
 */
export function editYaml(text: string, file: string, change: (data: JsonObject) => void): string {
  const [before, data] = [0, 1].map(() => parse(text, { file }) ?? {}) as [JsonObject, Json];
  if (!isJsonObject(data)) throw new ManifestError('expected a mapping', { file });
  const positions: Positions = new Map();
  notePositions(data, positions);
  change(data);
  if (jsonEqual(before, data)) return text;

  const source = text.replaceAll('\r\n', '\n');
  const indentSeq = /^\w+:[^\n]*\n(?:[ \t]*(?:#[^\n]*)?\n)* +- /m.test(source);
  const spliced = (): string | undefined => {
    const { contents } = documentOf(source, file);
    if (!isMap(contents) || contents.flow) return undefined;
    const splicer = new Splicer(source, positions, indentSeq);
    splicer.mapping(contents, before, data);
    return splicer.text;
  };
  // This keeps comments but not their spacing, so it is only for a layout that defeats splicing.
  const rewritten = (): string => {
    const document = documentOf(source, file);
    document.contents = updated(document.contents, before, data, positions);
    return document.toString({ ...LAYOUT, indentSeq, verifyAliasOrder: false });
  };
  for (const write of [spliced, rewritten]) {
    const written = write();
    if (written !== undefined && holds(written, data))
      return source === text ? written : written.replaceAll('\n', '\r\n');
  }
  throw new ManifestError('this edit would change other values too, through an anchor', { file });
}

function documentOf(text: string, file: string): Document {
  // Under this schema every scalar is its own text, so nothing is respelled.
  const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false });
  const [fault] = document.errors;
  if (fault !== undefined)
    throw new ManifestError('this layout cannot be edited in place', { file, line: fault.linePos?.[0].line });
  return document;
}

function holds(text: string, data: JsonObject): boolean {
  try {
    return jsonEqual(parse(text) ?? {}, data);
  } catch (error) {
    if (isManifestError(error)) return false;
    throw error;
  }
}
