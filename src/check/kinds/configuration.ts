// ConfigMaps and Secrets.
import type { Field } from '../field.js';
import { byteLength, each, fields, immutable, type Rule, when } from '../rules/combinators.js';
import { DATA_KEY, keyHasFormat } from '../rules/formats.js';
import type { Family } from './kind-rules.js';

const MAX_DATA_BYTES = 1024 * 1024;

const entries: Rule = each(keyHasFormat(DATA_KEY));

/** Once an object is marked `immutable`, neither the mark nor its data may change. */
const frozen: Rule = when((field) => field.root.old?.at('immutable').isTrue === true, immutable);

export const CONFIGURATION: Family = {
  ConfigMap: {
    hasQualifiedFinalizers: true,
    validate: fields({ immutable: frozen, data: [entries, frozen], binaryData: [entries, frozen] }, (configMap) => {
      const [data, binaryData] = [configMap.at('data'), configMap.at('binaryData')];
      for (const entry of data.parts) if (binaryData.at(entry.key).isSet) entry.refuse('is in binaryData too');
      const sizes = [...data.parts.map(({ text }) => byteLength(text)), ...binaryData.parts.map(decodedLength)];
      checkSize(data.isEmpty ? binaryData : data, sizes);
    }),
  },
};

function checkSize(data: Field, sizes: readonly number[]): void {
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (bytes > MAX_DATA_BYTES) data.refuse(`the values take ${bytes} bytes in all, and may take ${MAX_DATA_BYTES}`);
}

/** The length of a `[]byte`, which is base64 or a list of numbers. */
function decodedLength({ text, size }: Field): number {
  return size + Math.floor((text.replace(/[\r\n=]/g, '').length * 3) / 4);
}
