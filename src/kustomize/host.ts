/** What the engine needs from the outside. Paths that it is given are ones that it returned, or that `join` made. */
export interface BuildHost {
  /** Where a relative path to build starts. */
  readonly cwd: string;
  /** Follows `path` from a folder. An absolute path stands for itself. */
  join(folder: string, path: string): string;
  /** What is at a path, and that path without symbolic links. It gives `undefined` if there is nothing. */
  inspect(path: string): { type: 'file' | 'folder'; realPath: string } | undefined;
  /** Whether a real path is a folder, or lies inside it. */
  contains(folder: string, path: string): boolean;
  read(path: string): Uint8Array | string;
  /** The path as the user would write it, for messages. */
  display(path: string): string;
}
