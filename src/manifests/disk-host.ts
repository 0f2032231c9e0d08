import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';

import { codeOf } from '../core/errors.js';
import type { BuildHost, BuildSystem } from '../kustomize/host.js';
import { accessing, readInputFile } from './read-file.js';

/** A build host over the real file system. */
export function diskHost(workingDirectory: string, system: BuildSystem): BuildHost {
  const cwd = accessing(workingDirectory, () => realpathSync.native(workingDirectory));
  const display = (path: string): string => {
    const fromHere = relative(cwd, path) || '.';
    return fromHere.length <= path.length ? fromHere : path;
  };
  return {
    cwd,
    join: (folder, path) => resolve(folder, path),
    inspect(path): ReturnType<BuildHost['inspect']> {
      try {
        const realPath = realpathSync.native(path);
        return { type: statSync(realPath).isDirectory() ? 'folder' : 'file', realPath };
      } catch (error) {
        if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'].includes(String(codeOf(error))))
          return undefined;
        return accessing(display(path), () => {
          throw error;
        });
      }
    },
    contains(folder, path): boolean {
      const inner = relative(folder, path);
      return inner !== '..' && !inner.startsWith(`..${sep}`) && !isAbsolute(inner);
    },
    read: (path) => readInputFile(path, display(path)),
    display,
    system,
  };
}
