import { findProgram } from '../files/find-program.js';

/** The paths of the programs that make a control plane. */
export interface ControlPlanePrograms {
  etcd: string;
  apiServer: string;
  /** Absent if kube-controller-manager is not there, as in envtest's archives. */
  controllerManager?: string | undefined;
}

/** `undefined` unless the folders hold both etcd and kube-apiserver. */
export function findControlPlanePrograms(folders: readonly string[]): ControlPlanePrograms | undefined {
  const etcd = findProgram('etcd', folders);
  const apiServer = findProgram('kube-apiserver', folders);
  if (etcd === undefined || apiServer === undefined) return undefined;
  return { etcd, apiServer, controllerManager: findProgram('kube-controller-manager', folders) };
}
