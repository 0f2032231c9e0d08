import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** The paths of the two programs that make a control plane. */
export interface ControlPlanePrograms {
  etcd: string;
  apiServer: string;
}

export function pathFolders(): string[] {
  return (process.env['PATH'] ?? '').split(delimiter).filter((folder) => folder !== '');
}

export function findProgram(name: string, folders: readonly string[]): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return folders.map((folder) => resolve(folder, file)).find(isExecutable);
}

export function findControlPlanePrograms(folders: readonly string[]): ControlPlanePrograms | undefined {
  const etcd = findProgram('etcd', folders);
  const apiServer = findProgram('kube-apiserver', folders);
  return etcd === undefined || apiServer === undefined ? undefined : { etcd, apiServer };
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
