import type { BuildHost } from './host.js';

/** A file system in memory, for the `files` option. Paths may be written with `/` or with `\`. */
export function memoryHost(files: Readonly<Record<string, string | Uint8Array>>, cwd: string = ''): BuildHost {
  const contents = new Map(
    Object.entries(files).map(([path, content]) => [join('/', path.replaceAll('\\', '/')), content]),
  );
  const folders = new Set(['/']);
  for (const path of contents.keys()) {
    for (let folder = join(path, '..'); !folders.has(folder); folder = join(folder, '..')) folders.add(folder);
  }
  return {
    cwd: join('/', cwd),
    join,
    inspect(path): ReturnType<BuildHost['inspect']> {
      if (contents.has(path)) return { type: 'file', realPath: path };
      return folders.has(path) ? { type: 'folder', realPath: path } : undefined;
    },
    contains: (folder, path) => `${path}/`.startsWith(folder === '/' ? folder : `${folder}/`),
    read: (path) => contents.get(path)!,
    display: (path) => path.slice(1) || '.',
  };
}

function join(folder: string, path: string): string {
  const names: string[] = [];
  for (const name of (path.startsWith('/') ? path : `${folder}/${path}`).split('/')) {
    if (name === '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
  }
  return `/${names.join('/')}`;
}
