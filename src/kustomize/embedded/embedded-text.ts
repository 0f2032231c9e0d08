// kustomize's replacements into structured data: a field path may continue inside a string that holds JSON or YAML,
// such as a file in a ConfigMap.
//
// This folder is not a second YAML editor. `yaml/edit/` changes a user's file and leaves every other line alone. Here
// the whole text is printed again, with the indentation and comment placement that go-yaml would choose, because the
// string is part of the build's output and must match kustomize's byte for byte.
import { isManifestError } from '../../core/errors.js';
import { stringifyGoJson } from '../../core/json/stringify-json.js';
import { errorAt, locate, type Place, type ScalarNode, type YamlNode } from '../../yaml/nodes.js';
import { readDocuments } from '../../yaml/parse.js';
import type { BuildContext } from '../context.js';
import { partsOf } from '../resource/history.js';
import { decodedData } from '../resource/round-trip.js';
import { isCreatedEmpty } from '../resource/tree.js';
import { readCommented } from './read-commented.js';
import { writeCommented } from './write-commented.js';

/**
 * Lets `edit` change the document inside a string, and writes it back as kustomize would: JSON with sorted keys, and
 * YAML with its comments and key order. Warnings name the place `cause`.
 */
export function editEmbedded(
  scalar: ScalarNode,
  cause: Place,
  context: BuildContext,
  edit: (root: YamlNode | undefined) => void,
): void {
  const { text } = scalar;
  const { file, line } = locate(scalar);
  // Check the text with keelson's parser first, since it enforces the size limits and its errors never quote a value.
  const [first] = readDocuments(text, {
    file: `${file}:${line} (embedded)`,
    allow: (leniency) => leniency === 'nonStringKey' || context.corrects(leniency, scalar),
  });
  if (first === undefined) return edit(undefined);
  const document = readCommented(text, scalar);
  edit(document.root);
  quoteCreatedEmpty(document.root, context);

  const isJson = /^\s*[{[]/.test(text);
  let written: string | undefined;
  try {
    written = writeCommented(document).trim();
    if (isJson) written = asJson(written, text.includes('\n') && text.includes('  ') ? 2 : 0, scalar, context);
  } catch (error) {
    throw error instanceof RangeError ? errorAt(cause, 'this replacement makes a text too long to hold') : error;
  }
  if (written === undefined) {
    const reason = 'a value does not fit the type of its field, a key is repeated or is no string, or a number is .inf';
    return context.warn(cause, `this replacement is ignored, as in kustomize, since in the JSON text ${reason}`);
  }
  if (document.hasMoreDocuments) context.warn(cause, 'the text loses every document but its first, as in kustomize');
  if (!document.isExact && !isJson)
    context.warn(cause, 'the text keeps all its comments; kustomize would perhaps move or drop some');
  // Escapes and indentation can make the text grow by more than the value.
  context.copyBudget.addCharacters(Math.max(written.length - text.length, 0), cause);
  scalar.tag = '!!str';
  scalar.text = written;
}

/** Keeps each empty string that the edit has created. Inside `[…]` or `{…}`, kustomize quotes it too. */
function quoteCreatedEmpty(node: YamlNode | undefined, context: BuildContext): void {
  if (node?.type === 'scalar') {
    if (isCreatedEmpty(node) && context.corrects('createdEmptyString', node)) node.style = 'double';
  } else if (node?.flow === false) {
    for (const part of partsOf(node).values()) quoteCreatedEmpty(part, context);
  }
}

/** kustomize makes the JSON by parsing the YAML that it has just printed. Returns `undefined` if that parse fails. */
function asJson(yaml: string, indent: number, { source, offset }: Place, context: BuildContext): string | undefined {
  try {
    const [root] = readDocuments(yaml, { dialect: 'kustomize', allow: () => false });
    return stringifyGoJson(decodedData(root!, context, { source, offset }), indent);
  } catch (error) {
    if (isManifestError(error)) return undefined;
    throw error;
  }
}
