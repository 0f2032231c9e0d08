// Read-modify-write of a text file, without undoing what another program wrote in between.
import { KeelsonError } from '../core/errors.js';
import { decodeText, encodeLike } from '../core/text.js';
import { replaceFiles, type ReplaceOptions } from './replace-files.js';

const ATTEMPTS = 10;

export interface RewriteOptions extends Omit<ReplaceOptions, 'isCurrent'> {
  /** Gives the file's bytes as they are now. */
  read: () => Uint8Array;
}

/**
 * Changes a file's text, and keeps its encoding. If the file changes meanwhile, `change` runs again on the new text. A
 * file system has no compare-and-swap, so a write that lands between the last comparison and the rename is still lost.
 * The caller must hold a lock, which closes that gap against all programs that take the same lock.
 */
export function rewriteText(file: string, change: (text: string) => string, options: RewriteOptions): void {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const bytes = options.read();
    const text = decodeText(bytes, file);
    const changed = change(text);
    if (changed === text) return;
    const isCurrent = (): boolean => Buffer.compare(options.read(), bytes) === 0;
    if (replaceFiles(new Map([[file, encodeLike(bytes, changed)]]), { ...options, isCurrent })) return;
  }
  const cause = new KeelsonError('another program keeps changing it, so this change is not made');
  throw options.errorOf?.(file, cause) ?? cause;
}
