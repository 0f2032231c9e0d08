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
  readonly system?: BuildSystem;
}

/** What a build needs for remote bases, charts and functions. A host with no disk lacks it. */
export interface BuildSystem {
  /** It rejects with the reason, in words, if the server does not answer with a file. */
  download(url: string): Promise<Uint8Array>;
  /** Runs a program with no shell, and gives its output. It rejects with the reason, in words, if the program fails. */
  run(program: string, args: readonly string[], options?: ProgramOptions): Promise<Uint8Array>;
  /** The real path of a new, private folder, which lasts until the build ends. */
  scratchFolder(): Promise<string>;
  write(path: string, content: Uint8Array | string): void;
  /** The paths of the symbolic links in a folder, at any depth. */
  linksIn(folder: string): string[];
}

export interface ProgramOptions {
  cwd?: string;
  /** Added to the build's own environment. */
  env?: Record<string, string | undefined>;
  input?: string;
  timeoutMs?: number;
  /** Is given what a program that succeeds has printed on standard error. */
  onStderr?: (text: string) => void;
}
