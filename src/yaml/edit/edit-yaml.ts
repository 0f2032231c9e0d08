// The one editor for a user's YAML file, such as a kubeconfig or a kustomization. It uses the `yaml` package, since
// keelson's own parser drops comments.
//
// `kustomize/embedded/` also keeps comments, but has the opposite job: it prints a whole text again as go-yaml would,
// because that text is part of a build's output.
import { type Document, isMap, parseAllDocuments, parseDocument } from 'yaml';

import { isManifestError, ManifestError } from '../../core/errors.js';
import { isJsonObject, type Json, jsonEqual, type JsonObject } from '../../core/json/data.js';
import { parseAll } from '../parse.js';
import { asJsonLike, keepingLineEndings } from './keep-layout.js';
import { LAYOUT, Splicer } from './splicer.js';
import { notePositions, type Positions, updated } from './update-nodes.js';

/** The failsafe schema reads every scalar as a string, so `0x10` or `1.0` keeps its spelling. */
const READING = { schema: 'failsafe', uniqueKeys: false } as const;

interface Change {
  before: JsonObject;
  after: JsonObject;
  positions: Positions;
  /** The documents that follow the edited one. */
  others: Json[];
}

/**
 * Lets `change` edit the text's first document, which must be a mapping, as plain data. Only what changed is written
 * back into the text: comments, key order, quotes and line endings stay, and JSON stays JSON.
 */
export function editYaml(text: string, file: string | undefined, change: (data: JsonObject) => void): string {
  const [first, ...others] = parseAll(text, { file });
  const before = first ?? {};
  if (!isJsonObject(before)) throw new ManifestError('expected a mapping', { file });
  const after = structuredClone(before);
  const positions: Positions = new Map();
  notePositions(after, positions);
  change(after);
  if (jsonEqual(before, after)) return text;
  return keepingLineEndings(
    text,
    (source) => asJsonLike(source, after) ?? yamlFor(source, file, { before, after, positions, others }),
  );
}

function yamlFor(source: string, file: string | undefined, { before, after, positions, others }: Change): string {
  const indentSeq = /^[\w-]+:[^\n]*\n(?:[ \t]*(?:#[^\n]*)?\n)* +- /m.test(source);
  const spliced = (): string | undefined => {
    const { contents } = documentsOf(source, file).edited;
    if (!isMap(contents) || contents.flow) return undefined;
    const splicer = new Splicer(source, positions, indentSeq);
    splicer.mapping(contents, before, after);
    return splicer.text;
  };
  // The fallback for a layout that cannot be spliced. It prints the whole document, so comments may be respaced.
  const rewritten = (): string => {
    const { all, edited } = documentsOf(source, file);
    edited.contents = updated(edited.contents, before, after, positions);
    return all.map((document) => document.toString({ ...LAYOUT, indentSeq, verifyAliasOrder: false })).join('');
  };
  for (const write of [spliced, rewritten]) {
    const written = write();
    if (written !== undefined && holds(written, [after, ...others])) return written;
  }
  throw new ManifestError('this edit would change other values too, through an anchor', { file });
}

function documentsOf(text: string, file: string | undefined): { all: Document[]; edited: Document } {
  const found = parseAllDocuments(text, READING);
  // A text with only comments is a stream of no documents, and `parseDocument` makes one to hold the comments.
  const all: Document[] = found.length > 0 ? found : [parseDocument(text, READING)];
  const [fault] = all.flatMap(({ errors }) => errors);
  if (fault !== undefined)
    throw new ManifestError('this layout cannot be edited in place', { file, line: fault.linePos?.[0].line });
  return { all, edited: all.find(({ contents }) => isMap(contents)) ?? all[0]! };
}

/**
 * Whether the edited text parses to exactly the intended data. An edit under an anchor would change its aliases too.
 */
function holds(text: string, documents: Json[]): boolean {
  try {
    const [first, ...others] = parseAll(text);
    return jsonEqual([first ?? {}, ...others], documents);
  } catch (error) {
    if (isManifestError(error)) return false;
    throw error;
  }
}
