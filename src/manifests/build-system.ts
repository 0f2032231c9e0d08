import { mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import type { BuildSystem, ProgramOptions } from '../kustomize/loader/host.js';

/** Downloads, programs and scratch folders for one build. Most builds need none, so their code is loaded on demand. */
export class NodeBuildSystem implements BuildSystem {
  readonly #signal: AbortSignal | undefined;
  readonly #onScratch: (() => void) | undefined;
  readonly #scratchFolders: string[] = [];

  /**
   * `onScratch` is called before each scratch folder is made, so that the command can arrange to clean up on a signal.
   */
  constructor(signal: AbortSignal | undefined, onScratch?: () => void) {
    this.#signal = signal;
    this.#onScratch = onScratch;
  }

  async download(url: string): Promise<Uint8Array> {
    return (await import('./download.js')).download(url, this.#signal);
  }

  async run(program: string, args: readonly string[], options: ProgramOptions = {}): Promise<Uint8Array> {
    return (await import('./run-program.js')).runProgram(program, args, options, this.#signal);
  }

  async scratchFolder(): Promise<string> {
    const { tmpdir } = await import('node:os');
    this.#onScratch?.();
    const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'keelson-build-')));
    this.#scratchFolders.push(folder);
    return folder;
  }

  write(path: string, content: Uint8Array | string): void {
    writeFileSync(path, content);
  }

  linksIn(folder: string): string[] {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isSymbolicLink() ? [path] : entry.isDirectory() ? this.linksIn(path) : [];
    });
  }

  /** Removes the scratch folders. */
  close(): void {
    for (const folder of this.#scratchFolders.splice(0))
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
