import { isManifestError } from '../../src/entry/index.js';
import { blame, build } from '../../src/entry/kustomize.js';

/** A value on one line, after its key if it has one. A literal such as `a=b` and a quoted string count too. */
const SIMPLE_VALUE = /^(?:"?[\w./-]+"?: +)?["']?[\w./=:@-]*\w(?=["']?(?:$|[,\]}]| +#))/;

const MERGE_KEY = /\]\.(?:name|containerPort|port|protocol|mountPath)$|finalizers\[\d+\]$/;

/** The same text, with the value that starts at a write's place changed. It is `undefined` if no simple value does. */
export function withValueChanged(text, { line, column }) {
  const lines = text.split('\n');
  const length = SIMPLE_VALUE.exec(lines[line - 1].slice(column - 1))?.[0].length;
  if (length === undefined) return undefined;
  const end = column - 1 + length;
  lines[line - 1] = `${lines[line - 1].slice(0, end)}7${lines[line - 1].slice(end)}`;
  return lines.join('\n');
}

/**
 * Changes the value at the line that an entry blames, builds again, and says what became of the entry's field: `changed`,
 * `same`, or `refused` if the build now fails. It is `skipped` if that line holds no simple value, or
 * repeats another line's.
 */
export async function tryBlamedLine(root, options, { object, path, value, history: [write] }) {
  // A generator implies these fields by being there, so its entry holds no value for them.
  if (write.step.endsWith('Generator') && ['apiVersion', 'kind', 'type'].includes(path)) return 'skipped';
  const original = options.files[write.file];
  const edited = withValueChanged(typeof original === 'string' ? original : new TextDecoder().decode(original), write);
  if (edited === undefined) return 'skipped';
  try {
    const built = await build(root, { ...options, files: { ...options.files, [write.file]: edited }, history: true });
    const isSame = (entry) =>
      entry.path === path && entry.value === value && JSON.stringify(entry.object) === JSON.stringify(object);
    // With another key, an item is another item. A later patch may then add one with the old key at the old position.
    const hasMoved = ({ history, value: now }) => now !== value && JSON.stringify(history[0]) === JSON.stringify(write);
    const entries = blame(built);
    // A replacement may write the value that the field had already, and a list may have two items with one key. The
    // field then keeps its value, but must be blamed on the other write.
    const [other] = entries.find(isSame)?.history ?? [];
    const isTwin = other?.step === write.step && other.file === write.file;
    const isRewrite = isTwin || write.step === 'replacements' || write.step === 'transformers';
    if (other !== undefined && isRewrite && (other.file !== write.file || other.line !== write.line)) return 'skipped';
    return entries.some(isSame) && !(MERGE_KEY.test(path) && entries.some(hasMoved)) ? 'same' : 'changed';
  } catch (error) {
    if (!isManifestError(error)) throw error;
    return 'refused';
  }
}
