import { getBOMEncoding } from '@exodus/bytes/encoding-browser.js';

import { ManifestError } from './errors.js';

/** Decodes a file: UTF-8, or what its byte order mark says. Bytes that are not valid text are an error. */
export function decodeText(bytes: Uint8Array, file: string | undefined): string {
  const decoder = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true });
  try {
    return decoder.decode(bytes);
  } catch (cause) {
    throw new ManifestError(`not valid ${decoder.encoding.toUpperCase()} text`, { file }, { cause });
  }
}
