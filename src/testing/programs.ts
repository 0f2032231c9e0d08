import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** The paths of the programs that make a control plane. */
export interface ControlPlanePrograms {
  etcd: string;
  apiServer: string;
  /** Absent if kube-controller-manager is not there, as in envtest's archives. */
  controllerManager?: string | undefined;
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
  if (etcd === undefined || apiServer === undefined) return undefined;
  return { etcd, apiServer, controllerManager: findProgram('kube-controller-manager', folders) };
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
